"""Remedies, as the page's buttons and lists."""

from cuberig.common.errors import Remedy, Wording

BUTTONS: Wording = {
    Remedy.GIVE_AS_MOVES: 'These look like moves. Press "Make these moves".',
    Remedy.GIVE_ORDER: "If so, retype the faces in the order up, right, front, down, left, back.",
    Remedy.SAY_IF_MIRRORED: 'Press "It mirrors" or "It does not".',
    Remedy.SAY_NOT_MIRRORED: 'Press "It does not".',
    Remedy.NAME_PORT: "Check the cable, reload the page and choose the port from the list.",
    Remedy.RESUME_RUN: "Then pick up the unfinished run, or scan the cube afresh.",
    Remedy.DROP_CAMERA: "Use a cube in the usual six colours, or run without the rig's camera.",
    Remedy.CALIBRATE: 'Press "Start calibrating" to check the rig\'s grip and directions.',
    Remedy.SAVE_ELSEWHERE: "Choose it from the list of rigs, or save under another name.",
}
