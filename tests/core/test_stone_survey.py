"""Stones and joints in a survey: lasting names, marks for repointing, and open joints."""

import numpy as np
import pytest
from cracked import draw_lines, jagged, path_length
from masonry import as_stones, bond, joint_length_px, paint, save
from rasters import GRID, rectangle
from surveys import Editor, feature, line, painted

from decaymap.core import api
from decaymap.core.base.grid import Grid
from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window
from decaymap.core.detect.stones.judged_lines import JudgedLines
from decaymap.core.detect.stones.open_joints import course_height, judge_lines
from decaymap.core.regions.shapes import Line
from decaymap.core.survey.history import History, editing
from decaymap.core.survey.reading import open_survey
from decaymap.core.survey.repointing import mark_joints, unmark_joints
from decaymap.core.survey.stones import save_stones
from decaymap.core.workflows.find_stones import known_joints

BOXES = bond()
STEPS = [(100, 0), (100, 50), (150, 50), (150, 100), (200, 100), (200, 150), (250, 150), (250, 200)]


@pytest.fixture
def survey(tmp_path):
    path = tmp_path / "wall.gpkg"
    api.survey([painted(tmp_path / "map.tif", "moss", (90, 90, 160, 160))], path)
    find(path, BOXES)
    return path


def find(path, boxes):
    with editing(path) as file:
        save_stones(file, as_stones(boxes), Job())


def zones(path):
    """By name, each zone's id and its box in pixels."""
    with open_survey(path, Job()) as survey:
        corners = {zone.name: survey.grid.to_pixels(zone.parts[0][0]) for zone in survey.zones}
        assert len(corners) == len(survey.zones)
        boxes = {
            name: (*each.min(0).round(), *each.max(0).round()) for name, each in corners.items()
        }
        return {zone.name: zone.id for zone in survey.zones}, boxes


def marked_px(path):
    with open_survey(path, Job()) as survey:
        return sum(each.length for each in survey.repointing) / GRID.a


def along(*corners):
    return Line(np.array(line(*corners)["coordinates"]))


def test_stones_as_zones_hold_all_decay(survey):
    rows = api.quantities(survey).by_class.records()
    moss = {row["zone"]: row["pixels"] for row in rows if row["class"] == "moss" and row["pixels"]}
    assert moss == {"B2": 600, "B3": 100, "C1": 500, "C2": 3000, "D2": 600, "D3": 100}


def test_names_stay_with_their_stones_when_a_second_search_counts_otherwise(survey):
    lower = {name: box for name, box in BOXES.items() if name[0] != "A" and name != "C1"}
    lower["C2"] = (100, 100, 170, 150)
    lower["C9"] = (170, 100, 200, 150)
    in_order = sorted(lower.values(), key=lambda box: (box[1], box[0]))
    find(survey, {f"{chr(64 + box[1] // 50)}{n}": box for n, box in enumerate(in_order, 1)})
    lower["C2a"] = lower.pop("C9")
    assert zones(survey)[1] == lower


def test_a_second_search_keeps_hand_work_and_overlaps_none_of_it(survey):
    fids, _ = zones(survey)
    with editing(survey) as file:
        editor = Editor(file)
        editor.change("zones", fids["A1"], "name", "foundation stone")
        for name in ("B2", "C2", "C3"):
            editor.delete("zones", fids[name])
        editor.draw("zones", rectangle(100, 100, 310, 150), name="C2")
    for _ in range(2):
        find(survey, BOXES)
        expected = {**BOXES, "C2": (100, 100, 310, 150), "C4": (310, 100, 400, 150)}
        expected["foundation stone"] = expected.pop("A1")
        del expected["B2"], expected["C3"]
        assert zones(survey)[1] == expected


def test_stones_join_bays_and_outlive_an_update_of_the_survey(tmp_path):
    path = tmp_path / "wall.gpkg"
    moss = painted(tmp_path / "map.tif", "moss", (90, 90, 160, 160))
    api.survey([moss], path, zones=[api.Shape(rectangle(0, 0, 250, 300), "west bay")])
    find(path, BOXES)
    api.survey([moss], path)
    assert zones(path)[1] == {"west bay": (0, 0, 250, 300), **BOXES}
    length_px = sum(joint.length for joint in known_joints(path)) / GRID.a
    assert length_px == pytest.approx(joint_length_px(BOXES))


def test_stones_come_back_after_undoing_the_search_or_deleting_them_all(survey):
    with editing(survey) as file:
        file.delete("zones", [row.fid for row in file.rows("zones")])
    history = History(survey)
    history.edit("find", lambda file: save_stones(file, as_stones(BOXES), Job()))
    history.undo()
    find(survey, BOXES)
    assert zones(survey)[1] == BOXES


def test_each_marked_metre_counts_once_and_only_on_the_wall(survey, tmp_path):
    with editing(survey) as file:
        mark_joints(file, [along((0, 50), (200, 50)), along((100, 0), (100, 50))])
        mark_joints(file, [along((300, 50), (150, 50))])
        Editor(file).draw("repointing", line((250, 52), (600, 52)))
    assert marked_px(survey) == pytest.approx(550, abs=2)
    with editing(survey) as file:
        assert unmark_joints(file, [along((50, 50), (100, 50))])
        assert not unmark_joints(file, [along((50, 50), (50, 100))])
    assert marked_px(survey) == pytest.approx(500, abs=2)
    api.survey([tmp_path / "map.tif"], survey, repointing=[line((0, 100), (70, 100))])
    assert marked_px(survey) == pytest.approx(570, abs=2)


@pytest.mark.parametrize(
    ("lines", "crack_px"),
    [
        ([[(20, 100), (400, 100)]], 0),
        ([[(100, 100), (200, 100), (200, 150), (100, 150), (100, 100)]], 0),
        ([[(0, y), (500, y)] for y in (50, 100, 150)] + [STEPS[:2], STEPS[2:4], STEPS[4:6]], 0),
        ([STEPS], 350),
        ([STEPS[:4], STEPS[3:], [(150, 100), (60, 100)]], 350),
        ([[(140, 5), (150, 50), (150, 100), (160, 145)]], 142),
        ([[(20, 100), (400, 100)], [(130, 60), (130, 140)]], 80),
    ],
    ids=["bed", "around a stone", "net", "steps", "steps and bed", "borrowed", "across a bed"],
)
def test_lines_on_joints_are_cracks_only_as_part_of_one(survey, lines, crack_px):
    joints = [(each.points / GRID.a - (0, 300)) * (1, -1) for each in known_joints(survey)]
    cracks = [np.array(each, float) for each in lines]
    _, is_open_joint = judge_lines(cracks, joints, course_height(joints), Window(0, 0, 300, 501))
    total_px = sum(map(path_length, cracks))
    assert total_px * (1 - is_open_joint.mean()) == pytest.approx(crack_px, rel=0.35, abs=1)


@pytest.mark.parametrize("seed", range(4))
def test_lines_are_judged_alike_wherever_they_lie_on_a_large_wall(seed):
    """The wall is cut into squares at 2048 pixels, and the lines lie across that corner."""
    beds = [along((0, y), (3000, y)) for y in range(0, 3000, 50)]
    uprights = [
        along((x, y), (x, y + 50))
        for y in range(1500, 2500, 50)
        for x in range(1500 + y % 100, 2500, 100)
    ]
    corner = 100 * np.random.default_rng(seed).integers((18, 19), (20, 21))
    stepped = np.array(STEPS) + corner
    open_joint = np.array([(-1000, 300), (800, 300)]) + corner
    cracks = [along(*stepped.tolist()), along(*open_joint.tolist())]

    judged = JudgedLines.of(cracks, beds + uprights, Grid((3000, 3000), GRID), Job())

    assert judged.open_share == pytest.approx(1800 / (1800 + 350), abs=0.01)
    columns, rows = np.vstack([stepped, open_joint, open_joint + 40]).T
    is_open_joint = judged.are_open_joint(rows, columns, reach_px=10)
    assert is_open_joint.tolist() == [False] * len(STEPS) + [True, True, False, False]


def test_known_joints_take_an_open_joint_out_of_the_cracks_and_keep_a_stepped_one(tmp_path):
    stepped = np.vstack([jagged(start, end) for start, end in zip(STEPS, STEPS[1:])])
    open_joint = jagged((260, 250), (480, 250))
    image = draw_lines(stepped, open_joint, image=paint(BOXES, mortar=(170, 160, 140)))
    photo = save(tmp_path / "wall.tif", image)
    joints = api.find_stones(photo).joints

    def lengths_px(**known):
        found = api.detect_cracks(photo, tmp_path / "cracks.tif", network=False, **known)
        lines = api.feature_collection(found.lines)["features"]
        is_low = np.array([each["geometry"]["coordinates"][0][1] < 0.15 for each in lines])
        lengths = np.array([each["properties"]["length_px"] for each in lines])
        return lengths[~is_low].sum(), lengths[is_low].sum()

    stepped_px, open_px = lengths_px()
    assert stepped_px > 300 and open_px > 150
    assert lengths_px(joints=joints) == pytest.approx((stepped_px, 0), rel=0.03)


def test_survey_facade_finds_the_stones_unless_it_is_given_zones(tmp_path):
    image = paint(BOXES)
    image[:, 102:148, 102:198] = 235
    photo = save(tmp_path / "wall.tif", image)
    examples = [
        feature(rectangle(115, 115, 175, 135), **{"class": "lacuna"}),
        feature(rectangle(250, 20, 480, 280), **{"class": "sound"}),
    ]

    def zone_names(**given):
        quick = {"network": False, "cracks": False, "moss": False, "report": tmp_path / "r.html"}
        result = api.survey_facade(
            photo, examples, tmp_path / "m.tif", stones=True, **quick, **given
        )
        return [row["zone"] for row in result.quantities.by_zone.records()]

    assert zone_names() == list(BOXES)
    assert zone_names(zones=[api.Shape(rectangle(0, 0, 500, 300), "bay")]) == ["bay"]
