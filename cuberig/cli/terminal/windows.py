"""What the live scans' windows share: the camera's picture, a panel beside it, and advice below.

They use Tk, because the OpenCV that installs everywhere has no windows of its own.
"""

import tkinter as tk
from functools import partial

import cv2
import numpy as np

from cuberig.cli.terminal.drawing import hex_of, ink_on
from cuberig.solver.model.colours import NAMED, PALETTE, Colour
from cuberig.solver.stack.puzzle import FACE_WORDS
from cuberig.vision.draw.overlays import with_grids
from cuberig.vision.estimate.result import Origin, ScanStatus
from cuberig.vision.frame import Frame, resized
from cuberig.vision.scanner import Scanner
from cuberig.vision.stack.scanner import StackScanner
from cuberig.vision.stack.tracker import StackTrackResult
from cuberig.vision.track.tracker import TrackResult

BACKGROUND, EMPTY, FAINT = "#1c1e22", "#33363d", "#9a9fa8"
_TEXT = "#f2f2f2"
_MARGIN, _ADVICE_WIDTH = 16, 960


class CameraWindow:
    """A subclass fills `_panel` with what has been scanned so far."""

    def __init__(self, title: str, hint: str) -> None:
        self._wanted = True
        self._root = root = tk.Tk(className="cuberig")
        root.title(title)
        root.configure(background=BACKGROUND, padx=_MARGIN, pady=_MARGIN)
        root.resizable(False, False)
        root.protocol("WM_DELETE_WINDOW", self._give_up)
        root.bind("<Escape>", self._give_up)

        self._photo = tk.PhotoImage(master=root)
        tk.Label(root, image=self._photo, borderwidth=0).grid(row=0, column=0, rowspan=2)
        self._panel = tk.Frame(root, bg=BACKGROUND)
        self._panel.grid(row=0, column=1, padx=(_MARGIN, 0), sticky="s")
        keys = tk.Label(root, text=f"{hint}\nEsc stops.", bg=BACKGROUND, fg=FAINT, justify="left")
        keys.grid(row=1, column=1, padx=_MARGIN, pady=_MARGIN, sticky="nw")
        self._advice = tk.Label(root, bg=BACKGROUND, fg=_TEXT, font=("TkDefaultFont", 13))
        self._advice.configure(wraplength=_ADVICE_WIDTH, justify="left", anchor="nw", height=3)
        self._advice.grid(row=2, column=0, columnspan=2, pady=(_MARGIN, 0), sticky="we")

    def close(self) -> None:
        self._root.destroy()

    def _refresh(self, picture: Frame, advice: str) -> bool:
        """Returns False once the user has closed the window."""
        height, width = picture.shape[:2]
        self._photo.configure(data=b"P6 %d %d 255 %b" % (width, height, picture.tobytes()))
        self._advice.configure(text=advice)
        self._root.update()
        return self._wanted

    def _give_up(self, *_: object) -> None:
        self._wanted = False


_FACE, _FACE_GAP = 78, 5
_DOUBT = "#ff3df0"
_SCAN_KEYS = "Click a sticker to correct it.\nShow a face again to read it anew."


class ScanWindow(CameraWindow):
    def __init__(self, scanner: Scanner) -> None:
        super().__init__("cuberig scan", _SCAN_KEYS)
        self._scanner = scanner
        self._drawn: ScanStatus | None = None
        self._origins: dict[int, Origin | None] = {}
        pitch = _FACE + _FACE_GAP
        self._net = tk.Canvas(
            self._panel, width=4 * pitch, height=3 * pitch, bg=BACKGROUND, highlightthickness=0
        )
        self._net.pack()
        self._net.bind("<Button-1>", self._offer_colours)
        self._menu = tk.Menu(self._root, tearoff=False)

    def show(self, frame: Frame, tracked: TrackResult) -> bool:
        if (status := self._scanner.status) is not self._drawn:
            self._draw_net(status)
        drawn = with_grids(frame, tracked.faces, steady=tracked.steadiness == 1)
        return self._refresh(drawn, self._scanner.advice(tracked))

    def _draw_net(self, status: ScanStatus) -> None:
        self._drawn, self._origins = status, {}
        colours, marked, size = status.net, status.marked, status.shape.size
        cell = _FACE // size
        self._net.delete("all")
        for (row, column), sticker in status.shape.net.items():
            left, top = (n * cell + n // size * _FACE_GAP for n in (column, row))
            colour = colours[sticker]
            square = self._net.create_rectangle(
                (left + 1, top + 1, left + cell - 2, top + cell - 2),
                fill=hex_of(colour.rgb) if colour else EMPTY,
                outline=_DOUBT if sticker in marked else "",
                width=3,
            )
            self._origins[square] = status.origins[sticker]
            if colour:
                middle = (left + cell // 2, top + cell // 2)
                self._net.create_text(middle, text=colour.letter, fill=ink_on(colour.rgb))

    def _offer_colours(self, click: "tk.Event[tk.Canvas]") -> None:
        under = self._net.find_overlapping(click.x, click.y, click.x, click.y)
        if not (origin := next(filter(None, map(self._origins.get, under)), None)):
            return
        self._menu.delete(0, "end")
        for colour in PALETTE:
            self._menu.add_command(label=colour.name, command=partial(self._fix, origin, colour))
        self._menu.tk_popup(click.x_root, click.y_root)

    def _fix(self, origin: Origin, colour: Colour) -> None:
        self._scanner.override_colour({origin: colour})


_SIDE = 640
_SEEKING, _TAKEN = (255, 255, 255), (60, 255, 120)
_STACK_KEYS = "Click a face to show it again.\nBackspace takes back the last one."


class StackWindow(CameraWindow):
    def __init__(self, scanner: StackScanner) -> None:
        super().__init__("cuberig stack", _STACK_KEYS)
        self._scanner = scanner
        self._root.bind("<BackSpace>", lambda _: scanner.undo())
        for column, word in enumerate(FACE_WORDS, 1):
            self._heading(word).grid(row=0, column=column)
        for row in range(1, scanner.cubes + 1):
            self._heading(f"cube {row}").grid(row=row, column=0)
        self._cells = [self._cell(face) for face in range(6 * scanner.cubes)]

    def show(self, frame: Frame, tracked: StackTrackResult) -> bool:
        drawn = resized(frame, _SIDE).copy()
        if tracked.face:
            outline = (tracked.face.corners * _SIDE / max(frame.shape)).astype(np.int32)
            ink = _TAKEN if tracked.captured or tracked.already_captured else _SEEKING
            cv2.polylines(drawn, [outline], True, ink, 2 + int(4 * tracked.steadiness), cv2.LINE_AA)
        for face, name in enumerate(self._scanner.reading.colours):
            rgb = NAMED[name].rgb if name else None
            self._cells[face].configure(
                text=name or ("next" if face == self._scanner.wanted else ""),
                bg=hex_of(rgb) if rgb else EMPTY,
                fg=ink_on(rgb) if rgb else "white",
            )
        return self._refresh(drawn, self._scanner.advice(tracked))

    def _heading(self, text: str) -> tk.Label:
        return tk.Label(self._panel, text=text, bg=BACKGROUND, fg=FAINT)

    def _cell(self, face: int) -> tk.Label:
        cell = tk.Label(self._panel, width=6, height=2)
        cell.grid(row=face // 6 + 1, column=face % 6 + 1, padx=2, pady=2)
        cell.bind("<Button-1>", lambda _: self._scanner.forget(face))
        return cell
