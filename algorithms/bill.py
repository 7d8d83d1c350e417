"""decaymap:bill"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ..core.base.messages import tr, translatable
from ..core.settings.bill import BillSettings
from .framework import common_parameters as common
from .framework import parameters as p
from .framework.algorithm import Algorithm, Group, Results

if TYPE_CHECKING:
    from .framework.run import Run


class Bill(Algorithm):
    settings_type = BillSettings
    toolbox_group = Group.DELIVER
    keywords = translatable("bill of quantities, tender, estimate, cost, price list, spreadsheet")
    help_text = translatable(
        "Lists and prices the treatments of one elevation or several.\n"
        "The first time, leave the prices empty and ask for a price list to fill in. A class can "
        "have several treatments, priced by m², metre, patch or stone, and by severity or size. "
        "Without prices, the bill has the quantities only, as for a tender."
    )

    def declare(self) -> Iterator[p.Declaration]:
        yield common.surveys()
        yield common.rates()
        yield from p.settings(BillSettings)
        yield p.advanced(common.crack_lines())
        yield common.units()
        text = tr("A row for each elevation, treatment and band.")
        yield p.layer_output("OUTPUT", tr("Bill of quantities"), text, p.TABLE)
        text = tr("With subtotals, the total, and formulas that follow a changed rate or quantity.")
        yield p.file_output("SPREADSHEET", tr("Spreadsheet"), text, "XLSX (*.xlsx)", optional=True)
        text = tr("With the classes of these surveys. Once it is filled in, give it as the prices.")
        formats = "XLSX (*.xlsx);;CSV (*.csv)"
        yield p.file_output("PRICE_LIST", tr("Price list to fill in"), text, formats, optional=True)
        yield QgsProcessingOutputNumber("TOTAL", tr("Total"))

    def perform(self, run: Run) -> Results:
        from ..core.export.spreadsheets.price_list import require_no_work_in
        from ..core.workflows.make_bill import BillOutputs, make_bill

        values = run.values
        for name in filter(run.outputs.wants, ("SPREADSHEET", "PRICE_LIST")):
            destination = self.parameterAsFileOutput(values.parameters, name, values.context)
            require_no_work_in(Path(destination))
        outputs = BillOutputs(
            run.outputs.optional_path("SPREADSHEET"), run.outputs.optional_path("PRICE_LIST")
        )
        settings = values.settings(BillSettings)
        bill = make_bill(run.inputs.surveys(), run.inputs.rates(), outputs, settings, run.job)
        run.outputs.table("OUTPUT", bill.table())
        return {"TOTAL": None if bill.total is None else float(bill.total)}
