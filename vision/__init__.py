"""Cube state estimation: frames or colour samples in; a cube, a choice or a refusal out."""

import os

# Without this, cameras take many seconds to open on Windows. OpenCV reads it on import.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
