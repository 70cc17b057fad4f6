import asyncio
import sys
import time

from nicegui import ui


@ui.page("/")
def orders():
    async def sync():
        notice = ui.notification("Syncing with the warehouse", spinner=True, timeout=None)
        await asyncio.sleep(1.5)
        notice.dismiss()
        ui.notify("Warehouse is up to date", type="positive", timeout=1000)

    async def remove():
        dialog.close()
        await asyncio.sleep(0.5)
        table.remove_row(table.rows[0])
        ui.notify("Order deleted", timeout=1000)

    async def watch_stock():
        for pause, text in [
            (2, "Bolts are low"),
            (5, "Nuts are sold out"),
            (0.6, "Reorder failed"),
            (5, "Washers came"),
        ]:
            await asyncio.sleep(pause)
            ui.notify(text, position="top-right", type="warning", timeout=1500)

    with ui.header():
        ui.label("Orders").classes("text-h6")
        clock = ui.label()
        ui.timer(1, lambda: clock.set_text(time.strftime("%H:%M:%S")))
    with ui.dialog() as dialog, ui.card():
        ui.label("Delete the first order?")
        ui.button("Confirm", on_click=remove)
    with ui.row():
        ui.button("Save", on_click=lambda: ui.notify("Order saved", timeout=1500))
        ui.button("Sync", on_click=sync)
        ui.button("Delete", on_click=dialog.open)
        ui.button("Watch stock", on_click=watch_stock)
    with ui.tabs() as tabs:
        current, history = ui.tab("Current"), ui.tab("History")
    with ui.tab_panels(tabs, value=current).classes("w-full"):
        with ui.tab_panel(current):
            table = ui.table(
                rows=[{"id": 1040 + row, "item": item} for row, item in enumerate(["Bolts", "Nuts", "Washers"])]
            )
        with ui.tab_panel(history):
            ui.label("Nothing was shipped this week.")
    with ui.expansion("Advanced"):
        ui.checkbox("Ask before deleting")


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
