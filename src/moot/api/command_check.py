"""The user's own command as a check. It is given a file that holds the candidate, and never the candidate itself."""

import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError

from moot.errors import UsageError
from moot.types.verification import Verification

DEFAULT_SECONDS = 60.0
CANNOT_TELL = 125
"""The exit status for no verdict, as in `git bisect run`."""
_NOT_RUN = (126, 127)
_TAIL_BYTES, _DETAIL_CHARS = 65_536, 300
_HOLDS_A_SECRET = re.compile(r"(?i)KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")


@dataclass(frozen=True)
class CommandCheck:
    """`{}` in the command stands for the file, whose path is also in MOOT_CANDIDATE. No shell reads the command."""

    command: str
    seconds: float = DEFAULT_SECONDS

    def __post_init__(self) -> None:
        try:
            words = shlex.split(self.command)
        except ValueError as error:
            raise UsageError(f"cannot be split into words: {error}", field="verify") from None
        if not words or {"|", "||", "&&", ";", ">", "<", "2>&1"}.intersection(words):
            raise UsageError("should be one command. For a pipeline, give sh -c '...' or a script", field="verify")
        if not 0 < self.seconds < float("inf"):
            raise UsageError("should be a number of seconds above 0", field="verify_timeout")

    def __call__(self, candidate: Any, suffix: str) -> Verification:
        with tempfile.TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True) as folder:
            is_text = isinstance(candidate, str)
            file = Path(folder, f"candidate{suffix if is_text else '.json'}")
            text = candidate if is_text else json.dumps(candidate, ensure_ascii=False)
            file.write_text(text.removesuffix("\n") + "\n", encoding="utf-8", errors="replace")
            with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
                status = self._run(file, output, errors)
                return self._verdict(status, _last_line(output), _last_line(errors))

    def _run(self, file: Path, output: IO[bytes], errors: IO[bytes]) -> int | None:
        """The command's exit status; None if it ran out of time."""
        words = [word.replace("{}", str(file)) for word in shlex.split(self.command)]
        # The command may run the candidate, which must not get to read the seats' keys.
        environment = {name: value for name, value in os.environ.items() if not _HOLDS_A_SECRET.search(name)}
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=environment | {"MOOT_CANDIDATE": str(file)},
                start_new_session=True,
            )
        except OSError as error:
            raise UsageError(f"cannot run {words[0]}: {error.strerror}", field="verify") from None
        try:
            return process.wait(self.seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with suppress(OSError, AttributeError):  # Windows has no groups of processes.
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()

    def _verdict(self, status: int | None, printed: str, complaint: str) -> Verification:
        detail = (printed or complaint)[:_DETAIL_CHARS] or None
        if status is None:
            return Verification(detail=f"It ran out of time after {self.seconds:g} s.")
        if status < 0 or status == CANNOT_TELL or status in _NOT_RUN:
            return Verification(detail=f"It ended with status {status}. {detail or ''}".strip())
        if status:
            return Verification(passed=False, detail=detail)
        try:
            said = json.loads(printed)
        except (ValueError, RecursionError):
            said = None
        if not (isinstance(said, dict) and said.keys() & {"passed", "score", "fingerprint"}):
            return Verification(passed=True, detail=detail)
        if not isinstance(said.get("fingerprint"), str | None):
            said["fingerprint"] = json.dumps(said["fingerprint"], sort_keys=True)
        try:
            return Verification.model_validate(said, strict=True)
        except ValidationError:
            return Verification(detail=f"Its last line is no verdict: {detail}")


def _last_line(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    return file.read().decode(errors="replace").strip().rpartition("\n")[2]
