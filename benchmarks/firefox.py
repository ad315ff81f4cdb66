"""Headless Firefox, driven by its own Marionette protocol. Playwright drives only the Firefox that it builds itself."""

import json
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")


def _port(profile: Path) -> int:
    """Firefox picks a free port, and writes it into its profile."""
    for _ in range(600):
        if (written := profile / "MarionetteActivePort").exists() and (port := written.read_text().strip()):
            return int(port)
        time.sleep(0.2)
    raise TimeoutError("Firefox did not start")


@contextmanager
def firefox() -> Iterator[Callable[..., Any]]:
    """Gives a function that sends a WebDriver command, such as `send("Navigate", url=...)`, and returns its reply."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text('user_pref("marionette.port", 0);')
        command = [PROGRAM, "--headless", "--marionette", "--no-remote", "--profile", profile]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                with (
                    socket.create_connection(("127.0.0.1", _port(Path(profile)))) as link,
                    link.makefile("rb") as replies,
                ):

                    def receive() -> Any:
                        length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
                        return json.loads(replies.read(int(length)))

                    def send(name: str, **parameters: Any) -> Any:
                        message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
                        link.sendall(b"%d:%s" % (len(message), message))
                        _, _, error, reply = receive()
                        if error:
                            raise RuntimeError(error["message"])
                        return reply

                    receive()  # a greeting
                    send("NewSession")
                    yield send
            finally:
                process.terminate()
