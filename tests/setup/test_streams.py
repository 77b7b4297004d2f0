"""Exit code 1 means a mismatch, so no trouble with the output may give it."""

import json
import os
import subprocess
import sys

import pytest

RUN = "run life --random 0.3 --size 8x8 --generations 1"


def shell(arguments, folder, stdout=subprocess.PIPE):
    command = ["sh", "-c", f'"$0" -m dtcnn {arguments}', sys.executable]
    return subprocess.run(command, cwd=folder, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("arguments", [RUN, f"{RUN} --json", "--help", ""])
def test_a_full_stdout_is_named(tmp_path, arguments):
    done = shell(f"{arguments} > /dev/full", tmp_path)
    message = "error: cannot write to standard output: No space left on device\n"
    assert (done.returncode, done.stderr) == (3, message)


def test_a_full_stdout_does_not_hide_bad_input(tmp_path):
    done = shell("show nonsense --json > /dev/full", tmp_path)
    assert (done.returncode, done.stderr.count("\n"), "nonsense" in done.stderr) == (2, 1, True)


def test_a_closed_stdout_does_not_stop_the_work(tmp_path):
    done = shell(f"{RUN} --watch -o last.rle >&-", tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert (tmp_path / "last.rle").exists()


def test_a_reader_that_has_left_ends_the_command_quietly(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(RUN, tmp_path, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_without_stderr_the_code_and_the_json_still_tell(tmp_path, redirection):
    done = shell(f"show nonsense --json {redirection}", tmp_path)
    assert (done.returncode, "nonsense" in json.loads(done.stdout)["error"]) == (2, True)
