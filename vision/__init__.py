"""Cube state estimation: frames or colour samples in; a cube, a choice or a refusal out."""

import os
import sys

# Without this, cameras take many seconds to open on Windows. OpenCV reads it on import.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

# There OpenCV's FFmpeg uses an older C runtime than Python, with its own copy of the environment.
if sys.platform == "win32" and (_level := os.environ.get("OPENCV_FFMPEG_LOGLEVEL")):
    import ctypes

    ctypes.cdll.msvcrt._putenv(f"OPENCV_FFMPEG_LOGLEVEL={_level}".encode())
