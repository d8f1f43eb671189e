import cv2
import numpy as np

from cuberig.solver.model.geometry import Face
from cuberig.solver.parsing.notation import parse_moves
from tests.support import face_pictures, scrambled, seeded_cube
from tests.vision.filming import filmed
from tests.web.boards import held_as_told
from tests.web.cameras import jpeg
from tests.web.sites import running_site

CUBE = seeded_cube(3)
NAMES = [colour.name for colour in CUBE.colours]


def give_photo(site, cube, face):
    picture = jpeg(face_pictures(cube.colours)[face.number])
    assert site.request(f"/api/scan/photo?feed={face}&name=a.jpg", picture).result


def read(site):
    return [colour["name"] for colour in site.view("scan")["cube"] or []]


def test_a_photo_completes_a_painted_net_and_one_more_begins_another(site):
    for sticker in range(9, 54):
        site.do("scan/paint", sticker=sticker, colour=NAMES[sticker])
    give_photo(site, CUBE, Face.U)
    assert read(site) == NAMES
    give_photo(site, CUBE.apply(parse_moves("R")), Face.R)
    assert (read(site), len(site.view("scan")["faces"])) == ([], 1)
    site.do("scan/undo")
    assert read(site) == NAMES


def test_a_2x2_is_painted_with_its_faults_marked_and_lasts_through_a_restart(tmp_path):
    names = [colour.name for colour in CUBE.corners.colours]
    with running_site(tmp_path) as site:
        site.do("scan/paint", sticker=0, colour="red")
        site.do("scan/start-again", size=2)
        assert site.view("scan")["net"] == [None] * 24
        assert site.call("scan/paint", sticker=24, colour="red").error["code"] == "outdated"
        # The first corner has two of its stickers exchanged.
        for sticker, colour in (*enumerate(names), (3, names[4]), (4, names[3])):
            site.do("scan/paint", sticker=sticker, colour=colour)
        assert (read(site), sorted(site.view("scan")["marked"])) == ([], [3, 4])
    with running_site(tmp_path) as site:
        site.do("scan/undo")
        site.do("scan/undo")
        assert read(site) == names
        give_photo(site, CUBE, Face.U)
        assert (len(site.view("scan")["net"]), site.view("scan")["painted"]) == (54, [])


def test_photos_show_the_size_and_one_sticker_tells_a_2x2_from_its_lookalike(site):
    cube = scrambled("R").corners
    site.do("scan/say-mirrored", mirrored=False)
    for picture in face_pictures(cube.colours):
        assert site.request("/api/scan/photo?feed=1&name=a.jpg", jpeg(picture)).result["size"] == 2
    assert read(site) == []
    while "question" in (which := site.view("scan")["which"]):
        colour = held_as_told(cube, which["hold"]).colours[which["sticker"]]
        site.do("scan/answer", asked=which["asked"], colour=colour.name)
    assert read(site) == [colour.name for colour in held_as_told(cube, which["hold"]).colours]
    # No question is open now, so a later photo may be of a cube that was turned.
    give_photo(site, cube, Face.U)
    assert len(site.view("scan")["faces"]) == 1
    site.do("scan/undo")
    site.do("scan/use", stickers=which["cube"])
    assert (site.view("cube")["stickers"], len(site.view("scan")["net"])) == (which["cube"], 24)


def refusal_of_video(site, frames, path):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 15, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame[..., ::-1].copy())
    writer.release()
    return site.request(f"/api/scan/video?feed=v&name={path.name}", path.read_bytes()).error


def test_a_video_or_photo_that_adds_nothing_says_why(site, tmp_path):
    error = refusal_of_video(site, [np.full((120, 160, 3), 90, np.uint8)] * 3, tmp_path / "a.avi")
    assert (error["code"], "a.avi" in error["message"]) == ("no-face", True)

    give_photo(site, CUBE, Face.U)
    before, photo = site.view("scan"), jpeg(face_pictures(CUBE.corners.colours)[0])
    error = refusal_of_video(site, filmed(CUBE.corners, rolls=""), tmp_path / "b.avi")
    assert error == site.request("/api/scan/photo?feed=2&name=b.jpg", photo).error
    assert (error["code"], "Start again" in error["message"]) == ("mixed-sizes", True)
    assert site.view("scan") == before
