"""Cancelling a call that cannot check for it."""

import threading

import pytest

from cca_incidence.cca_qgis_plugin.core.errors import Cancelled
from cca_incidence.cca_qgis_plugin.core.feedback import Feedback


def test_cancel_does_not_wait_for_a_long_call():
    release, ended = threading.Event(), threading.Event()

    def long_call():
        release.wait(30)
        ended.set()

    with pytest.raises(Cancelled):
        Feedback(is_cancelled=lambda: True).wait_for(long_call)
    assert not ended.is_set()
    release.set()


def test_a_long_call_gives_its_result_or_its_error():
    assert Feedback().wait_for(lambda: 6 * 7) == 42
    with pytest.raises(ZeroDivisionError):
        Feedback().wait_for(lambda: 1 / 0)
