import sys
import time

import gradio as gr


def greet(name):
    time.sleep(1.2)
    return f"Hello {name}"


def fail():
    raise gr.Error("The model is not loaded", duration=2.5, print_exception=False)


def bring(progress=gr.Progress()):
    for _ in progress.tqdm(range(10), desc="Importing"):
        time.sleep(0.18)
    return "10 rows imported"


def stream():
    words = "Your order has left the warehouse and will arrive on Monday".split()
    for count in range(len(words)):
        time.sleep(0.12)
        yield " ".join(words[: count + 1])


with gr.Blocks(theme=gr.themes.Default(font=["sans-serif"], font_mono=["monospace"])) as app:
    with gr.Tab("Main tab"):
        name, answer = gr.Textbox(label="Name"), gr.Textbox(label="Answer")
        with gr.Row():
            gr.Button("Greet").click(greet, name, answer)
            gr.Button("Notify").click(lambda: gr.Info("Mail sent", duration=2.5))
            gr.Button("Fail").click(fail)
            gr.Button("Import").click(bring, None, answer)
            gr.Button("Stream").click(stream, None, answer)
    with gr.Tab("Settings tab"):
        gr.Slider(label="Temperature")
app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
