"""Makes again each picture of the README and the manual whose caption is its command, with -o NAME.jpg.

    python examples/captioned_pictures.py FOLDER [NAME...]

FOLDER has the height files, under the names that the commands give them.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
SIZE = 896, 504

folder, *names = sys.argv[1:]
pages = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
commands = re.findall(r"`(wgterrain render[^`]*) -o ([\w-]+)\.jpg`", pages)
with tempfile.TemporaryDirectory() as temporary:
    drawn = Path(temporary, "drawn.png")
    for command, name in commands:
        if not names or name in names:
            subprocess.run([sys.executable, "-m", *shlex.split(command), "-o", drawn], cwd=folder, check=True)
            with Image.open(drawn) as picture:
                small = picture.resize(SIZE, Image.Resampling.LANCZOS)
            small.save(ROOT / "docs" / "images" / f"{name}.jpg", quality=82, optimize=True)
