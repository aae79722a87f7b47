"""What only macOS does to the window, played on X11."""

import pytest
import wgpu


@pytest.mark.parametrize("key", ["super", "ctrl"])
def test_command_selects_text_and_a_click_with_it_types_into_a_slider(open_window, scene, tmp_path, key):
    from imgui_bundle import imgui

    window = open_window(scene, (300, 600), panel=True)
    imgui.get_io().config_mac_osx_behaviors = True  # as ImGui sets it there
    window.app.pacer.target_s = 1e-4
    window.click("Sun")
    window.act("keydown", key)
    window.click("Azimuth")
    window.act("keyup", key, "key", 7, 7, "Return")
    assert scene.sun.azimuth == 77
    for label in "Sun", "Save", "File":
        window.click(label)
    window.act("key", "End", f"{key}+a", "type", "all.npy")
    window.click("Save heights")
    assert [path.name for path in tmp_path.iterdir()] == ["all.npy"]


def test_a_covered_window_sleeps_between_tries_and_shows_again_unasked(open_window, scene, monkeypatch):
    import glfw

    def refuse():
        raise wgpu.DrawCancelled("Occluded")

    window, waits = open_window(scene, (96, 64)), []
    app = window.app
    window.editor.animates, presents = True, app.presents
    with monkeypatch.context() as covered:
        covered.setattr(app.window._surface, "get_current_texture", refuse)
        app.step()
        covered.setattr(glfw, "wait_events_timeout", waits.append)
        for _ in range(5):
            app.step()
    assert waits == [0.25] * 5 and app.presents == presents
    app.step()
    assert app.presents == presents + 1
