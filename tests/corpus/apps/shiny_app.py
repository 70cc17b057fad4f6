import asyncio

from shiny import App, reactive, render, ui

page = ui.page_sidebar(
    ui.sidebar(
        ui.input_task_button("save", "Save"),
        *(ui.input_action_button(name.lower(), name) for name in ["Refresh", "Upload", "Check", "Delete"]),
    ),
    ui.card(ui.card_header("Open orders"), ui.output_ui("orders", fill=True)),
    ui.card(ui.card_header("Shipping"), "Parcels leave at noon."),
    ui.busy_indicators.use(spinners=True, pulse=True),
    title="Warehouse",
    fillable=True,
)


def server(input):
    @render.ui
    async def orders():
        await asyncio.sleep(1.7)
        return [ui.div(f"{input.refresh() * 9 + 3} boxes of {item}") for item in ["bolts", "nuts", "washers"]]

    @reactive.effect
    @reactive.event(input.save)
    async def save():
        await asyncio.sleep(0.4)
        ui.notification_show("Order saved", duration=2)

    @reactive.effect
    @reactive.event(input.upload)
    async def upload():
        with ui.Progress(max=6) as progress:
            for step in range(6):
                progress.set(step + 1, message="Uploading invoices")
                await asyncio.sleep(0.25)
        ui.notification_show("6 invoices uploaded", type="message", duration=2)

    @reactive.effect
    @reactive.event(input.check)
    async def check():
        for text, kind in [("Bolts are low", "warning"), ("Nuts are sold out", "error"), ("Hinges are low", "warning")]:
            ui.notification_show(text, type=kind, duration=2.5)
            await asyncio.sleep(0.5)

    @reactive.effect
    @reactive.event(input.delete)
    def ask():
        ui.modal_show(ui.modal("Delete the first order?", footer=ui.input_action_button("confirm", "Confirm")))

    @reactive.effect
    @reactive.event(input.confirm)
    async def remove():
        ui.modal_remove()
        await asyncio.sleep(0.6)
        ui.notification_show("The order is locked", type="error", duration=2)


app = App(page, server)
