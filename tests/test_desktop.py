from tests.support import desktop
from tests.support.profiles import Profile
from tools.headless import ROOT


def test_the_real_desktop(needs, tmp_path):
    profile = Profile(tmp_path)
    (profile.plugins / "cca_incidence").symlink_to(ROOT)
    display = [needs("xvfb-run"), "-a", "-s", "-screen 0 1366x768x24"]
    assert "scenario passed" in desktop.launch(
        profile, "tests.support.scenarios:whole_visit", *display
    )
