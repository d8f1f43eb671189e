"""State estimation: `FaceObservation`s in, a `ScanStatus` (a cube, a choice or a refusal) out.

A cell (0-8) is a position in one observation, and a facelet (0-53) a position on the cube in URFDLB
order. A landmark (0-53) is a physical sticker: association maps cells to landmarks, and assembly
maps landmarks to facelets. Costs are negative log likelihoods (NLL), in nats.

A 2x2 has 4 cells to a face, and 24 facelets. It has no centres, so its scheme is searched for.
"""
