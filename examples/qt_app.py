"""A landscape in a Qt window, over a slider for the sun. Needs PySide6: python qt_app.py"""

from PySide6 import QtCore, QtWidgets
from rendercanvas.qt import QRenderWidget

import wgterrain as wt


class Window(QtWidgets.QWidget):
    def __init__(self):
        super().__init__()
        self.canvas = QRenderWidget(self)
        self.viewer = wt.Viewer(wt.Scene(wt.Terrain.generate((257, 257), relief=150)), self.canvas)
        self.slider = QtWidgets.QSlider(QtCore.Qt.Horizontal, maximum=360, value=225)
        self.slider.valueChanged.connect(self.move_sun)
        layout = QtWidgets.QVBoxLayout(self)
        layout.addWidget(self.canvas, stretch=1)
        layout.addWidget(self.slider)

    def move_sun(self, azimuth):
        self.viewer.scene.sun = wt.Sun(azimuth, 25)
        self.canvas.request_draw()


if __name__ == "__main__":
    app = QtWidgets.QApplication()
    window = Window()
    window.resize(960, 600)
    window.show()
    app.exec()
