"""Errors advise on the command line's flags. On the page, the next step is a button instead."""

import re

from cuberig.common.errors import CuberigError

_ABOUT_FLAGS = re.compile(r"(?<!\S)--[a-z]|press Enter|the command again")
_SENTENCE_END = re.compile(r"(?<=[.?]\s)|(?<=\n)")
_INSTEAD = {
    "--resume": "Then pick up the unfinished run, or scan the cube afresh.",
    "--port": "Check the cable, reload the page and choose the port from the list.",
    "mirrored": "Say whether it does.",
    "--rig": "Choose it from the list of rigs, or save under another name.",
    "--scramble": 'These look like moves. Press "Make these moves".',
    "--order": "If so, retype the faces in the order up, right, front, down, left, back.",
    "--camera": "Use a cube in the usual six colours, or run without the rig's camera.",
}
_OTHERWISE = "Correct it and try again."


def for_the_page(error: CuberigError) -> str:
    sentences = _SENTENCE_END.split(error.message)
    if not (dropped := " ".join(filter(_ABOUT_FLAGS.search, sentences))):
        return error.message
    kept = [sentence for sentence in sentences if not _ABOUT_FLAGS.search(sentence)]
    instead = (advice for mention, advice in _INSTEAD.items() if mention in dropped)
    return "".join([*kept, next(instead, _OTHERWISE)])
