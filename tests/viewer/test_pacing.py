import math

import numpy as np
import pytest

from wgterrain.viewer.pacing import SETTLE_S, STILL, Pacer

SIZE = (1280, 720)


def move(pacer, full_s, frames=60, seed=0):
    """On a noisy device whose time goes into pixels, triangles and a fixed part."""
    rng, drawn = np.random.default_rng(seed), []
    for _ in range(frames):
        quality = pacer.plan(True, 0, SIZE)
        seconds = full_s * (0.04 + 0.7 * quality.scale**2 + 0.26 / quality.coarseness**1.5)
        pacer.note(quality, seconds * rng.uniform(0.9, 1.1), 0)
        drawn.append((quality.scale, seconds))
    return np.array(drawn).T


@pytest.mark.parametrize("full_s", [0.07, 0.15, 0.3, 0.45])
def test_a_slow_device_settles_at_the_target_and_seldom_changes_size(full_s):
    scales, seconds = move(Pacer(0.05), full_s, 120)
    assert seconds[20:].mean() == pytest.approx(0.05, rel=0.06)
    assert seconds[20:].max() < 0.066
    assert np.count_nonzero(np.diff(scales[20:])) <= 15


def test_a_fast_device_moves_at_full_detail_even_after_a_slow_spell():
    pacer = Pacer(0.03)
    assert move(pacer, 0.01)[0].min() == 1
    assert move(pacer, 100)[0][-1] == pytest.approx(144 / 720)
    assert move(pacer, 0.01, 30)[0][-1] == 1
    assert pacer.plan(True, 0, SIZE).coarseness == 1


def test_the_mesh_gives_way_before_the_picture_goes_under_240_rows():
    near, past = (Pacer(0.05, halvings).plan(True, 0, SIZE) for halvings in (3.5, 4.5))
    assert near.scale == past.scale == pytest.approx(240 / 720)
    assert past.coarseness == pytest.approx(near.coarseness * 2**0.75)


def test_one_sharp_picture_follows_a_movement_and_then_none():
    pacer = Pacer(0.05, halvings=2)
    pacer.note(pacer.plan(True, 0, SIZE), 0.05, 10)
    assert pacer.plan(False, 10 + SETTLE_S / 2, SIZE) is None
    assert pacer.plan(False, 10 + SETTLE_S, SIZE) == STILL
    pacer.note(STILL, 5, 15)
    assert pacer.plan(False, 100, SIZE) is None and pacer.wait_s(100) == math.inf
    assert pacer.halvings == 2
