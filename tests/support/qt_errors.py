import sys

import pytest


@pytest.fixture
def no_qt_errors(monkeypatch):
    """An error in a slot or an event handler goes to the hook, and would not fail the test."""
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: errors.append(error))
    yield
    assert not errors
