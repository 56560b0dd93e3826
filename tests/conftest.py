import signal

import pytest


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A shell starts background jobs with Ctrl-C ignored, and a test of an interrupt would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
