"""The picture type that all of vision works on."""

import cv2
import numpy as np
from numpy.typing import NDArray

# Rows by columns by red, green, blue.
Frame = NDArray[np.uint8]
Floats = NDArray[np.float64]


def resized(picture: Frame, longest_side: int) -> Frame:
    height, width = picture.shape[:2]
    scale = longest_side / max(height, width)
    # Averaging is quick only by whole factors, so it does all but the last step.
    if (factor := int(1 / scale)) > 1 and min(height, width) >= factor:
        whole = picture[: height - height % factor, : width - width % factor]
        shrunk = cv2.resize(
            whole, (width // factor, height // factor), interpolation=cv2.INTER_AREA
        )
        picture = np.asarray(shrunk, np.uint8)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), np.uint8)
