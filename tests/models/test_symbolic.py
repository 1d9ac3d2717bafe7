import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.errors import ModelUnavailableError
from moot.models.symbolic import SymbolicComparer


@pytest.fixture(scope="module")
def compare():
    comparer = SymbolicComparer(timeout=30)
    yield comparer
    comparer.close()


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (r"\frac{\sqrt{2}}{2}", "1/sqrt(2)", True),
        ("(x+1)^2", "x**2 + 2*x + 1", True),
        ("2^10", "1024", True),
        ("2**(n+1)", r"2 \cdot 2^n", True),
        ("sqrt(1+sqrt(9))", "2", True),
        ("sin(x)^2 + cos(x)^2", "1", True),
        (r"\log_2(8)", "3", True),
        ("2π", "2pi", True),
        ("(1+i)^2", "2i", True),
        ("0.1 + 0.2", "0.3", True),
        (r"1.5 \times 10^3", "1.5e3", True),
        (r"50\%", r"$\dfrac12$", True),
        (r"2\frac{1}{2}", "2 1/2", True),
        ("2(3)", "6", True),
        (r"\{1,2\}", r"\{2,1\}", True),
        ("x = 2", "2", True),
        (r"\begin{pmatrix}1\\2\end{pmatrix}", r"\begin{pmatrix}1\\4/2\end{pmatrix}", True),
        ("(x+1)^2", "x^2 + 1", False),
        ("0.333333", "1/3", False),
        ("10^{-20}", "10^{-21}", False),
        ("9%", "9", False),
        ("(1,2)", "(2,1)", False),
        ("1 < x < 2", "(1,2)", False),  # math-verify accepts this in one direction only.
        ("x + y = 2", "2", False),
        ("R", "r", False),
        (r"5\text{ km}", r"5\text{ m}", False),
        ("listen", "silent", None),
        (r"\frac{", "1", None),
        ("1+2 ???", "3", None),
        ("sqrt(2", "2", None),
        ("", "", None),
        ("1+" * 600 + "1", "601", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_verdicts(compare, first, second, verdict):
    assert compare(first, second) is verdict
    assert compare(second, first) is verdict


@pytest.mark.parametrize("wrapper", ["%s", r"\text{%s}", r"\begin{pmatrix}\text{%s}\end{pmatrix}"])
def test_text_is_never_run(compare, tmp_path, wrapper):
    assert compare(wrapper % f"open('{tmp_path / 'ran'}', 'w')", "1") is None
    assert not (tmp_path / "ran").exists()


def test_threads_get_their_own_verdicts(compare):
    with ThreadPoolExecutor(4) as threads:
        verdicts = list(threads.map(lambda n: compare(f"{n}+{n}", "8"), range(8)))
    assert verdicts == [n == 4 for n in range(8)]


def test_endless_work_is_unknown_and_the_next_comparison_works(compare, monkeypatch):
    with monkeypatch.context() as brief:
        brief.setattr(compare, "timeout", 0.5)
        assert compare("9^{9^{9^9}}", "3") is None
    assert compare("3+4", "7") is True


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "math_verify", None)
    with pytest.raises(ModelUnavailableError, match=r"pip install 'moot\[symbolic\]'"):
        SymbolicComparer()
