from tools import desktop
from tools.headless import ROOT
from tools.profiles import Profile


def test_the_real_desktop(needs, tmp_path):
    profile = Profile(tmp_path)
    (profile.plugins / "cca_incidence").symlink_to(ROOT)
    display = [needs("xvfb-run"), "-a", "-s", "-screen 0 1366x768x24"]
    assert "scenario passed" in desktop.launch(profile, "tests.scenarios:whole_visit", *display)
