"""Remedies, as flags."""

from cuberig.common.errors import Remedy, Wording

FLAGS: Wording = {
    Remedy.GIVE_SOURCE: "Give photos or a video, or --camera 0.",
    Remedy.GIVE_AS_MOVES: "These look like moves: give them with --scramble.",
    Remedy.GIVE_ORDER: "If you meant that, use --order {order}.",
    Remedy.DROP_ORDER: "Leave out --order, and the order and rotation will be worked out.",
    Remedy.SAY_IF_MIRRORED: "If it does, use --mirrored. If not, use --not-mirrored.",
    Remedy.SAY_NOT_MIRRORED: "Use --not-mirrored.",
    Remedy.PICK_SCANNED: "Find the net that matches your cube and give its number with --pick, or "
    "take the photos upright and in a known order and give that with --order.",
    Remedy.PICK_RESUMED: "Give the number of the candidate that matches with --pick, or scan it.",
    Remedy.GIVE_CUBE_COUNT: "Say how many there are (--cubes), or leave clear space at both ends.",
    Remedy.CHECK_ROW: "To check a finished row, use --check.",
    Remedy.NAME_PORT: "Name the port with --port.",
    Remedy.CONFIRM: "Run again and press Enter when asked.",
    Remedy.CONFIRM_OR_WAIVE: "Run again and press Enter when asked, or add --yes.",
    Remedy.RESUME_RUN: "Then use `cuberig run --resume` with the same --rig and --port, or scan it "
    "afresh.",
    Remedy.LIST_RUNS: "`cuberig runs` lists the unfinished runs. Give one with --resume-id.",
    Remedy.DROP_CAMERA: "Type the cube in W, Y, R, O, G and B, or run with --camera none.",
    Remedy.TEACH_CAMERA: "Teach the camera its outline with `cuberig calibrate --teach`.",
    Remedy.TEACH_AGAIN: "Put it back, or teach it again with `cuberig calibrate --teach`.",
    Remedy.NAME_CAMERA: "Give --camera for each: its number, or a folder of pictures from it.",
    Remedy.CHOOSE_ADDRESS: "Choose another --http-port, and a --host that is an address of this "
    "computer.",
    Remedy.SAVE_AS: "Add --save my-rig.toml.",
    Remedy.SAVE_ELSEWHERE: "Save under another name, or go on with it as --rig.",
}
