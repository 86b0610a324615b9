import pytest

from tests.tui.scenes import SCENES


@pytest.mark.parametrize("name", SCENES)
def test_scene(snap_compare, tmp_path, name):
    scene = SCENES[name]
    assert snap_compare(scene.app(tmp_path), terminal_size=scene.size, run_before=scene.play)
