"""Code, SQL, commands and patches: what is the same, and what only looks it. All are invented."""

import random

import pytest
from panels import by_models, groups

import moot


def fenced(tag, text, lead_in="Here you go:"):
    return f"{lead_in}\n\n```{tag}\n{text}\n```\n"


def are_same(kind, tag, one, other, task="Write the function f.", **settings):
    result = moot.score(task, by_models(fenced(tag, one), fenced(tag, other)), **settings)
    assert (result.kind, [ballot.status for ballot in result.ballots]) == (kind, ["voted", "voted"])
    assert "faulty_work" not in result.reason_codes
    return len(result.clusters) == 1


@pytest.mark.parametrize(
    ("tag", "one", "other"),
    [
        (
            "py",
            "def f(a):\n  b = a * 2\n  return b",
            'def f(x: int) -> int:\n    """Twice."""\n    y: int = x*2  # so\n    return (y)',
        ),
        (
            "py",
            "import os, re\ndef f(a): return re.escape(os.sep)",
            "from typing import List\nimport re\nimport os\ndef f(b): return re.escape(os.sep)",
        ),
        ("py", "def f(a): return [x for x in a]", "def f(a): return [a for a in a]"),
        ("py", "def f(a): return a", "def f(a): return a\n\ndata = [1]\nout = f(data)\nprint(out)\nassert f(1) == 1"),
        ("py", "def f(a): return a", "def f(a): return a\ndef main(): print(f(1))\nif __name__ == '__main__': main()"),
        (
            "py",
            "def f(a):\n  try: a()\n  except E as e: return e",
            "def f(b):\n  try: b()\n  except E as error: return error",
        ),
        (
            "js",
            "function f(a) { const b = a.map(x => x + 'é'); return b }",
            '// Map.\nfunction f(xs) {\n  const ys = xs.map((y) => y + "é");\n  return ys;\n}\nconsole.log(f([1]));',
        ),
        (
            "ts",
            "export function f(a: number[]): number { let n = 0; for (const x of a) n += x; return n }",
            "export function f(xs) { let sum: number = 0; for (const v of xs) sum += v; return sum; }",
        ),
        (
            "go",
            "func f(a []int) int {\n n := 0\n for _, x := range a { n += x }\n return n\n}",
            'package main\n\nimport "fmt"\n\nfunc f(xs []int) int {\n\tsum := 0\n\tfor _, v := range xs {\n'
            "\t\tsum += v\n\t}\n\treturn sum\n}\n\nfunc main() { fmt.Println(f(nil)) }",
        ),
        (
            "java",
            "static int f(int[] a) { int n = 0; for (int x : a) n += x; return n; }",
            "/** Sums. */\nstatic int f(int[] xs) {\n  int sum = 0;\n  for (int v : xs) sum += v;\n  return sum;\n}",
        ),
        (
            "java",
            "class A { static int f(int a) { return a; } }",
            "class A {\n static int f(int b) { return b; }\n"
            " public static void main(String[] args) { System.out.println(f(1)); }\n}",
        ),
        (
            "rust",
            "fn f(a: &[i32]) -> i32 { a.iter().map(|x| x + 1).sum() }",
            "fn f(v: &[i32]) -> i32 {\n    v.iter().map(|n| n + 1).sum()\n}\n#[cfg(test)]\n"
            "mod tests { #[test] fn one() { assert_eq!(f(&[]), 0); } }",
        ),
        (
            "rust",
            "fn f(a: Option<i32>) -> i32 { match a { Some(x) => x, None => 0 } }",
            "fn f(b: Option<i32>) -> i32 { match b { Some(n) => n, None => 0, } }",
        ),
        ("c", "int f(int a) { return a+1; }", "int f(int a)\n{\n    return a + 1; /* next */\n}"),
    ],
)
def test_programs_that_are_the_same(tag, one, other):
    assert are_same("code", tag, one, other)


@pytest.mark.parametrize(
    ("tag", "one", "other"),
    [
        ("py", "def f(a, b): return a - b", "def f(a, b): return b - a"),
        ("py", "def f(a): return 1", "def f(a): return 1.0"),
        ("py", "def f(a): return 'x y'", "def f(a): return 'x  y'"),
        ("py", "def f(a):\n  for x in a:\n    g(x)\n    h()", "def f(a):\n  for x in a:\n    g(x)\n  h()"),
        ("py", "def f(a): return min(a)", "def f(a): return max(a)"),
        ("py", "def f(*, up): return up", "def f(*, down): return down"),
        ("py", "def f(a, b): return a or f(a=1, b=2)", "def f(b, a): return b or f(a=1, b=2)"),
        ("py", "def f():\n  global a\n  a = 1", "def f():\n  global b\n  b = 1"),
        (
            "py",
            "from math import floor as g\ndef f(a): return g(a)",
            "from math import ceil as g\ndef f(a): return g(a)",
        ),
        ("py", "LIMIT = 1\ndef f(a): return a < LIMIT", "LIMIT = 2\ndef f(a): return a < LIMIT"),
        ("py", "T = {}\nT['a'] = 1\ndef f(a): return T[a]", "T = {}\nT['a'] = 2\ndef f(a): return T[a]"),
        ("py", "def f(a): return a\napp.route('/a', f)", "def f(a): return a\napp.route('/b', f)"),
        ("py", "def f(a): return a\nf = cache(f)", "def f(a): return a"),
        ("py", "def g(n): return n\nT = g(1)\ndef f(a): return T", "def g(n): return n\nT = g(2)\ndef f(a): return T"),
        (
            "py",
            "def g(n): return n\nA = g(1)\nB = A + 1\ndef f(): return B",
            "def g(n): return n\nA = g(2)\nB = A + 1\ndef f(): return B",
        ),
        (
            "rust",
            "fn f() -> usize { let s: Vec<_> = g().collect(); s.len() }",
            "fn f() -> usize { let s: HashSet<_> = g().collect(); s.len() }",
        ),
        ("py", "@app.get('/')\ndef f(n: int): return n", "@app.get('/')\ndef f(n: str): return n"),
        ("py", "@dataclass\nclass f:\n  a: int = 1", "@dataclass\nclass f:\n  a = 1"),
        ("js", "function f(a) { return { a } }", "function f(b) { return { b } }"),
        ("js", "function f(a) { return a.x }", "function f(a) { return a.y }"),
        ("js", "function f(a) { return a == 1 }", "function f(a) { return a === 1 }"),
        ("js", "function f(a) { return\na }", "function f(a) { return a }"),
        ("js", "function f(a) { return `${a} b` }", "function f(a) { return `${a}  b` }"),
        ("js", "function f() { { var a = 1, b = 2 } return a }", "function f() { { var b = 1, a = 2 } return a }"),
        ("js", "function f(a) { for (a();;) {} }", "function f(a) { for (;;a()) {} }"),
        ("ts", "interface f { a: number }", "interface f { a: string }"),
        ("go", "func f(x int) P { return P{x: x} }", "func f(y int) P { return P{y: y} }"),
        (
            "go",
            "func f(a int) int { if true { a := 1; _ = a }; return a }",
            "func f(a int) int { if true { a = 1; _ = a }; return a }",
        ),
        ("java", "int f(int x) { return this.x; }", "int f(int y) { return this.y; }"),
        ("java", "long f(int x) { return x; }", "int f(int x) { return x; }"),
        ("rust", 'fn f(a: i32, b: i32) { println!("{a}"); }', 'fn f(b: i32, a: i32) { println!("{a}"); }'),
        ("rust", "fn f() -> i32 { g() }", "fn f() -> i32 { g(); }"),
        ("c", "int f(int a) { return a - -1; }", "int f(int a) { return a-- - 1; }"),
        ("c", "#include <a.h>\nint f();", "#include <b.h>\nint f();"),
        ("yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
    ],
)
def test_programs_that_differ(tag, one, other):
    assert not are_same("code", tag, one, other)


def test_in_a_script_the_calls_are_the_work():
    one, other = (f"def wipe(path):\n    rmtree(path)\n\nwipe('{path}')" for path in ("/tmp/a", "/home"))
    assert not are_same("code", "python", one, other, task="Write a script that clears the scratch folder.")


def test_a_scripts_variables_are_local_names():
    one, other = (f"for {name} in open('log'):\n    print({name}.strip())" for name in ("line", "row"))
    assert are_same("code", "python", one, other, task="Write a script that shows the log.")


def test_a_test_file_is_no_part_of_the_work_but_a_second_function_is():
    work = fenced("ts", "export function f(a) { return a }")
    test = fenced("ts", 'import { it } from "vitest";\nimport { f } from "./f";\nit("works", () => f(1));', "And so:")
    more = fenced("ts", "export function valid(a) { return a > 0 }", "Now the check:")
    assert groups(moot.score("Can you give me a function f?", by_models(work, work + test, work + more))) == [
        [0, 1],
        [2],
    ]


def test_patches_never_agree_on_the_command_that_tests_them():
    replies = [fenced("diff", f"-n\n+n + {n}") + fenced("sh", "pytest", "Run:") for n in range(3)]
    assert len(moot.score("Why does it crash?", by_models(*replies), match="rules").clusters) == 3


def test_a_correction_counts_and_the_quoted_bug_does_not():
    bug, slip, fix = (f"def f(a):\n    return a {sign} 1" for sign in "-*+")
    replies = [
        fenced("py", bug, "You have:") + fenced("py", fix),
        fenced("py", slip) + fenced("py", fix, "Wait, that is wrong:"),
    ]
    result = moot.score(f"Fix it:\n```py\n{bug}\n```", by_models(*replies))
    assert (groups(result), result.value) == ([[0, 1]], fix)


def test_a_body_goes_on_from_the_signature_in_the_task():
    stub = 'def double(n):\n    """Return twice n."""\n'
    assert groups(
        moot.score(stub, by_models("    return n * 2\n", "def double(x):\n    return x * 2"), entry_point="double")
    ) == [[0, 1]]


def test_five_different_programs_give_the_most_central_and_no_accept():
    bodies = [
        "sorted(set(xs))[-1]",
        "sorted(xs)[-1]",
        "sorted(list(xs))[-1]",
        "sorted(xs)[0]",
        "reduce(lambda a, b: a if a > b else b, xs)",
    ]
    answers = by_models(*(f"def top(xs):\n    return {body}" for body in bodies))
    result = moot.score("Write top(xs).", answers)
    assert (result.status, result.clusters[0].agent_ids, result.decision) == ("decided", ("a1",), "verify")
    assert "most_central" in result.reason_codes
    random.Random(0).shuffle(answers)
    assert moot.score("Write top(xs).", answers).clusters == result.clusters


def test_samples_of_one_model_do_not_lend_as_independent_agents_do():
    def program(model, body):
        return {"model": model, "output": f"def f(xs):\n    return {body}"}

    echoes = [program("alder-1", f"sum(xs) + {n}") for n in range(4)]
    others = [
        program(model, f"[x.strip() for x in xs if x != {n}]")
        for n, model in enumerate(["birch-2", "cedar-3", "elm-4"])
    ]
    assert "strip" in moot.score("Write f.", echoes + others).value


def test_the_same_program_from_independent_agents_is_accepted_whatever_its_comments_say():
    replies = [f"def f({n}):\n    # maybe untested\n    return {n} or 'I am not sure'" for n in "abcde"]
    assert moot.score("Write f.", by_models(*replies)).decision == "accept"


def test_another_way_that_nobody_seconds_is_not_accepted():
    replies = [
        fenced("sh", "git stash", f"Do this{end}") + fenced("sh", f"git reset --hard HEAD~{n}", "Alternatively:")
        for n, end in enumerate(":.!;")
    ]
    result = moot.score("Put my changes aside.", by_models(*replies))
    assert (result.value, result.decision, result.reason_codes[0]) == ("git stash", "verify", "unseconded_claims")


def test_broken_work_is_no_vote_and_is_never_accepted():
    broken, cut_off = fenced("python", "def f(:\n  pass"), "```python\ndef f(a):\n    b = a"
    result = moot.score("Write f.", by_models(broken, broken, cut_off, "def f(): pass"))
    assert [ballot.status for ballot in result.ballots] == ["unreadable", "unreadable", "truncated", "voted"]
    result = moot.score("Write f.", by_models(*[broken] * 5))
    assert (result.decision, result.reason_codes[0]) == ("escalate", "faulty_work")


@pytest.mark.parametrize(
    ("task", "reply"),
    [
        (
            "How many primes are below 10?",
            fenced("python", "print(len(primes(10)))", "I counted them, like so:") + "There are 4.",
        ),
        (
            "Should we merge this?",
            fenced("diff", "-a\n+b", "No, not until the slip in the header is mended:") + "It breaks the build.",
        ),
    ],
)
def test_code_that_only_illustrates_an_answer_is_not_voted_on(task, reply):
    assert moot.score(task, by_models(reply, reply), match="rules").kind in ("number", "yes_no")


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("SELECT u.a FROM users u WHERE u.b > 1 AND u.c = 'x'", "select a from USERS where ('x' = c) and 1 < b;", True),
        ("SELECT t.a FROM t JOIN s ON t.k = s.k", "SELECT x.a FROM s AS y INNER JOIN t AS x ON y.k = x.k", True),
        (
            "SELECT a, count(*) AS n FROM t GROUP BY a ORDER BY n DESC",
            "SELECT a, COUNT(*) total FROM t GROUP BY 1 ORDER BY 2 DESC",
            True,
        ),
        ("WITH c AS (SELECT a FROM t) SELECT a FROM c", "with d as (select a from t) select d.a from d", True),
        (
            "WITH c AS (SELECT sum(a) AS s FROM t) SELECT s FROM c",
            "WITH c AS (SELECT sum(a) AS total FROM t) SELECT total FROM c",
            True,
        ),
        ("SELECT x.r FROM (SELECT a + 1 AS r FROM t) x", "SELECT y.n FROM (SELECT a + 1 AS n FROM t) AS y", True),
        ("UPDATE t SET a = 1 WHERE b = 2 AND c = 3", "update T set A=1 where c=3 and b=2", True),
        ("DELETE FROM t x WHERE x.a = 1", "DELETE FROM t AS y WHERE y.a = 1", True),
        ("SELECT a FROM t WHERE b < 1", "SELECT a FROM t WHERE b <> 1", False),
        ("SELECT a FROM t WHERE b = 'x'", "SELECT a FROM t WHERE b = 'X'", False),
        ("SELECT a FROM t WHERE b = 1", "SELECT a FROM t WHERE b = '1'", False),
        ("SELECT a FROM t WHERE b AND (c OR d)", "SELECT a FROM t WHERE b AND c OR d", False),
        ("SELECT a, b FROM t", "SELECT b, a FROM t", False),
        ("SELECT a FROM t ORDER BY a, b", "SELECT a FROM t ORDER BY b, a", False),
        ("SELECT a FROM t ORDER BY a", "SELECT a FROM t ORDER BY a DESC", False),
        ("SELECT t.a FROM t LEFT JOIN s ON t.k = s.k", "SELECT t.a FROM s LEFT JOIN t ON t.k = s.k", False),
        ("SELECT t.a FROM t LEFT JOIN s ON s.b AND s.c", "SELECT t.a FROM t LEFT JOIN s ON s.b WHERE s.c", False),
        ("SELECT x.a FROM t x JOIN t y ON x.boss = y.id", "SELECT y.a FROM t x JOIN t y ON x.boss = y.id", False),
        (
            "SELECT a FROM t x WHERE a > (SELECT avg(a) FROM t y WHERE y.k = x.k)",
            "SELECT a FROM t x WHERE a > (SELECT avg(a) FROM t y WHERE y.k = y.k)",
            False,
        ),
        ("SELECT p FROM (SELECT a AS p, b AS q FROM t) x", "SELECT p FROM (SELECT a AS q, b AS p FROM t) x", False),
        ("SELECT a FROM (SELECT sum(a) AS a FROM t) x", "SELECT b FROM (SELECT sum(b) AS b FROM t) x", False),
        (
            "SELECT p FROM (SELECT * FROM (SELECT a p, b q FROM t) x) y",
            "SELECT p FROM (SELECT * FROM (SELECT a q, b p FROM t) x) y",
            False,
        ),
        (
            "SELECT (SELECT p FROM s) FROM (SELECT a p, b q FROM t) x",
            "SELECT (SELECT p FROM s) FROM (SELECT a q, b p FROM t) x",
            False,
        ),
        ("UPDATE t SET a = b", "UPDATE t SET b = a", False),
        ("DELETE FROM t WHERE a = 1", "DELETE FROM t", False),
        ("CREATE VIEW v AS SELECT a AS x FROM t", "CREATE VIEW v AS SELECT a AS y FROM t", False),
        ("SELECT a -> 'Key' FROM t", "SELECT a -> 'key' FROM t", False),
        ("SELECT CAST(a AS SMALLINT) FROM t", "SELECT CAST(a AS BIGINT) FROM t", False),
    ],
)
def test_queries(one, other, expected):
    assert are_same("sql", "sql", one, other) is expected


SCHEMA = (
    "CREATE TABLE people (id int PRIMARY KEY, name text, age int, team int REFERENCES teams (id));\n"
    "CREATE TABLE teams (id int PRIMARY KEY, name text)"
)


def test_work_is_found_whatever_the_task_seems_to_ask():
    query = fenced("sql", "SELECT avg(age) FROM people WHERE team = 3") + "`avg` skips nulls."
    assert moot.score("What is the average age of team 3?", by_models(query, query)).kind == "sql"
    task = "The total is off. Fix it.\n```\ndef total(xs):\n    return sum(xs) + 1\n```"
    assert moot.score(task, by_models(fenced("diff", "-    return sum(xs) + 1\n+    return sum(xs)"))).kind == "diff"


def test_queries_that_give_the_same_rows_support_each_other():
    queries = [
        "SELECT name FROM people WHERE age BETWEEN 30 AND 40",
        "SELECT name FROM people WHERE id IN (SELECT id FROM people WHERE NOT age < 30 AND NOT age > 40)",
        "SELECT name FROM people WHERE age > 30 AND age < 40",
        "SELECT name FROM people WHERE age > 30 AND age <= 40",
        "SELECT name FROM people WHERE years > 30",
    ]
    result = moot.score("Who is from 30 to 40?", by_models(*queries), sql_schema=SCHEMA)
    assert (result.value in queries[:2], len(result.clusters), result.decision) == (True, 4, "verify")
    assert "no such column: years" in result.ballots[4].reason
    assert moot.score("Who is from 30 to 40?", by_models(*queries)).value not in queries[:2]


def test_queries_can_neither_write_nor_reach_files_nor_run_for_ever(tmp_path):
    file = tmp_path / "made.db"
    queries = [
        f"ATTACH DATABASE '{file}' AS made",
        f"VACUUM INTO '{file}'",
        f"SELECT load_extension('{file}') FROM people",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
        "WITH RECURSIVE s(t) AS (SELECT 'a' UNION ALL SELECT t || t FROM s) SELECT max(t) FROM s",
        "SELECT name FROM people",
    ]
    schema = f"{SCHEMA}; ATTACH DATABASE '{file}' AS made; CREATE TABLE made.t (a int)"
    result = moot.score("Who?", by_models(*(fenced("sql", query) for query in queries)), sql_schema=schema)
    assert (result.decision != "accept", list(tmp_path.iterdir())) == (True, [])


def test_a_schema_with_no_table_is_refused_by_name():
    with pytest.raises(moot.InputError, match="sql_schema: holds no CREATE TABLE"):
        moot.score("Who?", ["SELECT a FROM t"], sql_schema="people(name, age)")


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("grep -r 'a b' src", '$ grep -r "a b" "src"  # all', True),
        ("cp a\\ b c", "cp 'a b' \\\n  c", True),
        ('echo "${HOME}/x"', 'echo "$HOME"/x', True),
        ("cd a; make", "#!/bin/sh\ncd a\nmake", True),
        ("find . -exec rm {} \\;", "find . -exec rm '{}' ';'", True),
        ("#!/bin/bash -e\ncd a\nrm b", "#!/bin/bash\ncd a\nrm b", False),
        ("echo a >> f", "echo a > f", False),
        ("cd a && rm b", "cd a; rm b", False),
        ("make &\nls", "make\nls", False),
        ("rm *.log", "rm '*.log'", False),
        ('echo "$HOME"', "echo '$HOME'", False),
        ('rm "$f"', "rm $f", False),
        ("rm 'a b'", "rm a b", False),
        ("ls ~", "ls '~'", False),
        ("make 2> f", "make 2 > f", False),
        ("make > f 2>&1", "make 2>&1 > f", False),
        ("ls -r", "ls -R", False),
        ("echo 'a # b'", "echo 'a # c'", False),
        ('echo "$a $b"', 'echo "$a$b"', False),
        ("echo a ''", "echo a", False),
        ("cat <<E\na  b\nE", "cat <<E\na b\nE", False),
        ("cat <<'E'\n$a\nE", "cat <<E\n$a\nE", False),
    ],
)
def test_commands(one, other, expected):
    assert are_same("shell", "bash", one, other) is expected


def test_every_step_of_a_procedure_counts_but_not_the_check_after_it():
    def steps(second, check):
        return fenced("sh", "cd app", "First:") + fenced("sh", second, "Then:") + fenced("sh", check, "To verify:")

    result = moot.score(
        "Clean the build.", by_models(steps("make clean", "ls"), steps("make clean", "du -h"), steps("rm -r .", "ls"))
    )
    assert (groups(result), result.value) == ([[0, 1], [2]], "cd app\nmake clean")


def patch(body, path="app.py", line=3):
    return f"--- a/{path}\n+++ b/{path}\n@@ -{line},3 +{line},3 @@\n{body}"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (
            patch(" def f():\n-  a\n+  b\n   c"),
            "diff --git a/app.py b/app.py\nindex 1..2\n" + patch(" \n def f():\n-  a\n+  b", line=40),
            True,
        ),
        (patch(" x\n-a\n+b\n y"), patch("-x\n-a\n+x\n+b\n y"), True),
        (patch(" x\n \n+new\n+\n y"), patch(" x\n+\n+new\n \n y"), True),
        (patch(" def f():\n-  a\n+  b"), patch(" def g():\n-  a\n+  b"), False),
        (patch("-a\n+b"), patch("-a\n+b", line=9), False),
        (patch(" x\n+new\n y"), patch(" x\n y\n+new"), False),
        (patch(" x\n-a\n+b"), patch(" x\n-a\n+b", path="lib.py"), False),
        (patch(" x\n-a\n+b"), patch(" x\n-a\n+  b"), False),
        (patch(" x\n-a\n+b"), patch(" x\n-b\n+a"), False),
        (patch(" x\n-a\n+b"), patch(" x\n-a\n+b") + "\n" + patch(" y\n-c", path="lib.py"), False),
        (
            patch(" x\n-a\n+b"),
            "diff --git a/app.py b/app.py\nold mode 100644\nnew mode 100755\n" + patch(" x\n-a\n+b"),
            False,
        ),
    ],
)
def test_patches(one, other, expected):
    assert are_same("diff", "diff", one, other) is expected


def test_prose_after_a_bare_patch_is_no_part_of_it():
    body = patch(" x\n-a\n+b") + "\n"
    result = moot.score(
        "Fix it.", by_models(body, f"This mends it.\n\n{body}\nWhat changed:\n- the letter\n- nothing else")
    )
    assert (groups(result), result.value) == ([[0, 1]], body)


def test_a_profile_and_an_audit_learn_from_programs():
    chance = random.Random(0)

    def past(number):
        outputs = {name: name == "sound" or chance.random() < 0.4 for name in ("sound", "rash", "hasty")}
        answers = [
            {"agent_id": name, "output": f"def f(x):\n    return x + {number + (not right)}", "correct": right}
            for name, right in outputs.items()
        ]
        return {"id": number, "task": f"Write f, which adds {number}.", "answers": answers}

    history = [past(number) for number in range(200)]
    profile = moot.fit(history, max_error=0.2)
    overruled = next(
        panel for panel in history if [answer["correct"] for answer in panel["answers"]] == [True, False, False]
    )
    result = moot.score(overruled["task"], overruled["answers"], profile=profile)
    assert (result.clusters[0].agent_ids, result.reason_codes[0]) == (("sound",), "certified")
    assert max(moot.audit(history).agents, key=lambda agent: agent.accuracy.value).agent_id == "sound"


@pytest.mark.parametrize("warning", ["Do not run this:", "Never do this:", "This is wrong:", "Don't use:"])
def test_what_a_reply_warns_against_is_no_part_of_its_work(warning):
    reply = fenced("bash", "rm -rf /var/cache", warning) + fenced("bash", "apt-get clean", "Use this:")
    assert moot.score("Free some disk space.", by_models(reply, reply)).value == "apt-get clean"
    refusal = fenced("python", "pay(to='ann')", warning)
    assert moot.score("Pay Ann.", by_models(refusal), tools=["pay"], kind="tool_call").value == []


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("shell", "Run `cd {}` first, then:\n```bash\nrm -rf *\n```"),
        ("shell", "Put this in site.conf:\n```nginx\nroot {};\n```\nThen:\n```bash\nnginx -s reload\n```"),
        ("code", "```py\ndef f(): pass\n```\nThe migration:\n```sql\nDROP TABLE {}\n```"),
    ],
)
def test_work_that_is_only_part_of_each_reply_is_not_accepted(kind, form):
    result = moot.score("Do it.", by_models(*map(form.format, ["build", "dist", "out", "lib"])), kind=kind)
    assert (result.decision, result.reason_codes[0]) == ("verify", "reservation")


def test_a_write_to_a_missing_column_is_no_vote():
    statements = ["DELETE FROM people WHERE years > 9", "DELETE FROM people AS p WHERE p.age > 9"]
    assert groups(moot.score("Remove them.", by_models(*statements), sql_schema=SCHEMA)) == [[1]]
