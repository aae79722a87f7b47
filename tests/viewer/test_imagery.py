import numpy as np
from tile_server import Server

import wgterrain as wt


def test_the_panel_switches_a_fetched_place_to_its_imagery_and_back(open_window, cache_folder):
    with Server() as server:
        sources = {"heights": server.template(), "imagery": server.template("imagery"), "cover": None}
        scene = wt.Scene.fetch("46, 9", radius=200, cell_size=20, **sources)
    scene.terrain.detail = 0
    scene.vegetation, scene.material = (), wt.Material(layers=[wt.Layer(color="#2040ff")])
    sitting, before = open_window(scene, (480, 240), panel=True), scene.material
    blue = sitting.screen()[:, 300:, 2].mean()
    credit = sitting.screen()[-10:, -80:]
    assert np.median(credit) > 190 and credit.max(2).min() < 130  # dark letters on a pale card
    sitting.click("Imagery")
    assert scene.material.image.name == "imagery.tif"
    sitting.shows(lambda screen: np.mean(screen[:, 300:, 2]) < blue - 10)
    sitting.click("Imagery")
    assert scene.material is before
