import asyncio

from textual import work
from textual.app import App
from textual.screen import ModalScreen
from textual.widgets import DataTable, Footer, Header, Label, ProgressBar


class Confirm(ModalScreen):
    BINDINGS = [("y", "dismiss(True)", "Yes")]
    CSS = "Confirm { align: center middle } Label { border: thick $error; padding: 1 4; background: $surface }"

    def compose(self):
        yield Label("Delete the first order? (y)")


class Orders(App):
    BINDINGS = [("s", "save", "Save"), ("r", "reload", "Reload"), ("i", "bring", "Import"), ("d", "delete", "Delete")]
    BINDINGS += [("l", "listen", "Listen")]
    NOTIFICATION_TIMEOUT = 2

    def compose(self):
        yield from [Header(show_clock=True), DataTable(), Label(id="status"), Footer()]

    def on_mount(self):
        self.table = self.query_one(DataTable)
        self.table.add_columns("Order", "Item", "State")
        self.table.add_rows((1040 + row, item, "open") for row, item in enumerate(["Bolts", "Nuts", "Washers"] * 8))

    def action_save(self):
        self.notify("Order saved")

    @work
    async def action_reload(self):
        self.table.loading = True
        await asyncio.sleep(1.5)
        self.table.loading = False
        self.query_one("#status").update("24 orders loaded")

    @work
    async def action_bring(self):
        await self.mount(bar := ProgressBar(total=20))
        for _ in range(20):
            await asyncio.sleep(0.07)
            bar.advance()
        await bar.remove()
        self.notify("Row 21 has no item", title="Import failed", severity="error")

    @work
    async def action_delete(self):
        if await self.push_screen_wait(Confirm()):
            await asyncio.sleep(0.5)
            self.table.remove_row(next(iter(self.table.rows)))
            self.notify("Order deleted")

    @work
    async def action_listen(self):
        for pause, text in [
            (2, "Bolts are low"),
            (5, "Nuts are sold out"),
            (0.6, "Reorder failed"),
            (5, "Washers came"),
        ]:
            await asyncio.sleep(pause)
            self.notify(text, severity="warning")


Orders().run()
