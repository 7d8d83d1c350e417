"""Teach: paint examples, watch the map follow, and then map the whole wall."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from qgis.PyQt.QtGui import QColor, QKeyEvent
from qgis.PyQt.QtWidgets import QCheckBox

from ...core.base.messages import tr, tr_plural, translatable
from ...core.base.windows import Window
from ...core.measure.cross_validation import Suspect
from ...core.regions.wkb import geojson_to_wkb
from ...core.survey.examples import erase_examples, paint_example
from ...core.survey.file import EXAMPLES
from ...qgis_io.geometries import from_wkb
from .. import widgets
from ..brush_size import BrushSize
from ..keys import KeyAction, is_plain
from ..live_preview import LivePreview
from ..map_tools import BrushTool, Polygon
from ..marks import Mark
from ..session import Session
from ..wall_mapping import WallMapping
from .page import Page

DOUBT_COLOUR = QColor(255, 40, 40)
DOUBT_WIDTH_PX = 4


class TeachPage(Page):
    """`switches` has the tick boxes by the names of their settings."""

    id = "teach"
    title = translatable("Teach")
    needs_map = False
    uses_palette = True
    shown_layers = frozenset({EXAMPLES})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.live = LivePreview(session)
        self.doubts = Mark(session.plane, DOUBT_COLOUR, DOUBT_WIDTH_PX)
        self.mapping = WallMapping(session, self)
        self.mapping.mapped.connect(self._go_on)
        self._brush = BrushTool(session.plane, self._paint)
        self._visited: list[Window] = []

        self.brush_button = widgets.choice_button(
            tr("Brush"), partial(self._take_brush, erases=False), "mActionToggleEditing.svg"
        )
        self.eraser_button = widgets.choice_button(
            tr("Eraser"), partial(self._take_brush, erases=True), "mActionDeletePart.svg"
        )
        self._size = BrushSize(session, self._brush)
        self.where_button = widgets.button(
            tr("Where next?"), self._go_to_doubt, "mActionZoomTo.svg"
        )
        whole = widgets.button(tr("Whole wall"), self._show_whole, "mActionZoomFullExtent.svg")
        self.progress = widgets.text()
        self.doubt_text = widgets.text()
        self.switches = {
            "cracks": self._switch("cracks", tr("Look for cracks")),
            "moss": self._switch("moss", tr("Look for moss and green growth")),
            "network": self._switch("network", tr("Use the pretrained network")),
        }
        self.map_button = widgets.main_button(tr("Map the wall"), self._map_wall)
        self.setLayout(
            widgets.column_layout(
                widgets.grid(2, self.brush_button, self.eraser_button),
                self._size,
                widgets.text(tr("One drag is one example. Hold B to see the bare photo.")),
                widgets.grid(2, self.where_button, whole),
                *self.switches.values(),
                self.map_button,
                self.progress,
                self.doubt_text,
            )
        )
        self.live.progressed.connect(self.progress.setText)
        self.live.doubted.connect(self._show_doubts)
        session.class_chosen.connect(self._take_brush_for_class)

    def enter(self) -> None:
        self.brush_button.click()
        self.live.start()

    def leave(self) -> None:
        self.live.stop()
        self._show_doubts([])

    def show_bare(self, is_bare: bool) -> None:
        self.live.show_bare(is_bare)
        self.doubts.set_veiled(is_bare)

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        if is_plain(event) and event.text().lower() == "e":
            return (self.brush_button if self._brush.erases else self.eraser_button).click
        return self._size.key_action(event)

    def _switch(self, setting: str, label: str) -> QCheckBox:
        def toggled(is_on: bool) -> None:
            self.session.choices[setting] = is_on
            self.session.save_choices()
            self.live.notice_examples()

        return widgets.switch(label, self.session.choices[setting], toggled)

    def _take_brush(self, erases: bool) -> None:
        self._brush.erases = erases
        self.use_tool(self._brush)

    def _take_brush_for_class(self) -> None:
        if self.isVisible():
            self.brush_button.click()

    def _paint(self, stroke: Polygon, erases: bool) -> None:
        painted = self.session.chosen_class
        self.live.pause()
        if erases:
            edit = partial(erase_examples, stroke=stroke)
        elif painted:
            edit = partial(paint_example, stroke=stroke, painted=painted)
        else:
            return
        self.session.edit(tr("Eraser") if erases else tr("Brush"), edit)

    def _go_to_doubt(self) -> None:
        def go(square: Window | None) -> None:
            if square is None:
                self._visited = []
                self.session.status.say(tr("You have seen all of the wall."))
            else:
                self._visited.append(square)
                self.session.plane.zoom_to(square)

        examples = self.session.state.examples
        find = partial(self.live.preview.least_certain, examples, list(self._visited))
        self.live.drafting.submit(find, go)

    def _show_whole(self) -> None:
        self.session.plane.zoom_to(Window(0, 0, *self.session.photo.grid.shape))

    def _show_doubts(self, suspects: Sequence[Suspect]) -> None:
        ids = {suspect.polygon for suspect in suspects}
        doubted = [each for each in self.session.state.examples if each.id in ids]
        self.doubt_text.setVisible(bool(doubted))
        if not doubted:
            self.doubts.hide()
            return
        self.doubts.show(from_wkb(geojson_to_wkb(each.geometry)) for each in doubted)
        self.doubt_text.setText(
            tr_plural(
                "{count} example, ringed in red, looks like another class. "
                "Erase it if it is wrong, or paint another like it.",
                "{count} examples, ringed in red, look like another class. "
                "Erase those that are wrong, and paint more like the others.",
                len(doubted),
            )
        )

    def _map_wall(self) -> None:
        def start() -> None:
            self.live.pause()
            self.mapping.start()

        self.session.after_edits(start)

    def _go_on(self) -> None:
        """Unless the user has turned to something else meanwhile, or has gone on teaching."""
        is_teaching = self.session.state.is_behind_examples or self._brush.is_down
        if self.isVisible() and not is_teaching:
            self.finished.emit("correct")
