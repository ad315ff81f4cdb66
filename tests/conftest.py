import socket

import pytest

from fuseloc.connectors.external.choices import setting
from fuseloc.connectors.external.tool import all_tools
from fuseloc.data.download.publishers import OPTIONS, address_setting


@pytest.fixture(scope="session", autouse=True)
def _no_real_services():
    """Points every address at a loopback port that refuses, so no test, or command that it starts, can reach one."""
    settings = [setting(tool, "URL") for tool in all_tools().values() if tool.web]
    settings += map(address_setting, ("catalogue", "proteome", *OPTIONS))
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        for name in settings:
            patch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}/")
        for tool in all_tools().values():
            patch.delenv(setting(tool, "PATH"), raising=False)
        yield
