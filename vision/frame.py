"""The array types that vision works on, and small operations on them."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

# A photo or a video frame, of shape (height, width, 3), in RGB order.
Frame = NDArray[np.uint8]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def resized(frame: Frame, longest_side: int) -> Frame:
    height, width = frame.shape[:2]
    scale = longest_side / max(height, width)
    # INTER_AREA is fast only for integer factors, so a bilinear resize does the remainder.
    if (factor := int(1 / scale)) > 1 and min(height, width) >= factor:
        cropped = frame[: height - height % factor, : width - width % factor]
        downsampled = cv2.resize(
            cropped, (width // factor, height // factor), interpolation=cv2.INTER_AREA
        )
        frame = np.asarray(downsampled, np.uint8)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def ramp(values: ArrayLike, zero_at: float, one_at: float) -> Floats:
    """Values mapped linearly onto 0 to 1, and clipped there."""
    return np.asarray((np.asarray(values) - zero_at) / (one_at - zero_at)).clip(0, 1)
