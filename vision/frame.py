"""The picture type that all of vision works on."""

import cv2
import numpy as np
from numpy.typing import NDArray

# Rows by columns by red, green, blue.
Frame = NDArray[np.uint8]
Floats = NDArray[np.float64]


def resized(frame: Frame, longest_side: int) -> Frame:
    height, width = frame.shape[:2]
    scale = longest_side / max(height, width)
    # Averaging is quick only by whole factors, so it does all but the last step.
    if (factor := int(1 / scale)) > 1 and min(height, width) >= factor:
        cropped = frame[: height - height % factor, : width - width % factor]
        downsampled = cv2.resize(
            cropped, (width // factor, height // factor), interpolation=cv2.INTER_AREA
        )
        frame = np.asarray(downsampled, np.uint8)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_LINEAR), np.uint8)
