"""What is done in each program."""

from .client import Json
from .flow import Flow, act, click, click_at, fill, press, watch

HERE = "127.0.0.1:{port}"
PASSWORD = "Tr0ub4dor-3"


def page(name: str, **more: str | bool) -> Json:
    return {"target": f"{{site}}/{name}.html", **more}


def server(command: str, path: str = "", **more: str | bool) -> Json:
    return {"target": HERE + path, "launch": command, **more}


# fmt: off
WEB_APPS = [
    Flow("gitea", server("gitea -w $PWD -c app.ini web", "/user/login"), prepare=f"""
        sed s/PORT_NUMBER/{{port}}/ {{apps}}/gitea.ini > app.ini
        gitea -w $PWD -c app.ini migrate
        gitea -w $PWD -c app.ini admin user create --username ada --password {PASSWORD} --email a@example.com \
            --must-change-password=false""", is_loaded=True, steps=[
        fill("Username or Email", "ada"), fill("Password", "not-the-one"), press("Enter"), fill("Password", PASSWORD),
        press("Enter"), act("open", "/user/settings"), click("Update Profile"), act("open", "/repo/create"),
        fill("Repository Name", "demo"), click("Create Repository", 3), click("Star"), click_at(60, 500),
        click("Copy URL", 3), click("css=a[href$='demo/issues']"), act("open", "/ada/demo/issues/new"), fill("Title", "Totals are wrong"),
        click("Create Issue", 3), click("Close Issue", 2.5),
    ]),
    Flow("streamlit", server("streamlit run {apps}/streamlit_app.py --server.headless true --server.address 127.0.0.1"
        " --server.port {port} --browser.gatherUsageStats false", color_scheme="dark"), lead=5, is_loaded=True, steps=[
        click("Load", 3.5), click("Save", 3), click("Import", 4), click("Notify", 6), click_at(80, 400),
        click("Details"), click("Remove"), click("Yes, remove", 3), click("Celebrate", 4),
    ]),
    Flow("jupyterlab", server("jupyter lab --allow-root --no-browser --ip 127.0.0.1 --port {port}"
        " --IdentityProvider.token= --LabApp.news_url=None --LabApp.extension_manager=readonly"
        " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "/lab", viewport="1366x768"),
        lead=6, steps=[
        act("open", "/lab?reset", 6), click_at(460, 210, 5), act("type", "import time; time.sleep(1); 6 * 7"),
        press("Shift+Enter", 3), act("type", "1 / 0", 1), press("Shift+Enter", 3), click("File"), press("Escape"),
        press("Ctrl+S", 2.5), click("Rename and Save", 3), click_at(180, 600),
    ]),
    Flow("nicegui", server("python {apps}/nicegui_app.py {port}", viewport="1024x768"), steps=[
        act("open", "/", 2.5), click("Save", 4), click("Sync", 5), click("Delete"), click("Confirm", 4.5),
        click("History"), click("Advanced"), click_at(900, 700), click("Watch stock", 20),
    ]),
    Flow("swagger-ui", page("swagger", viewport="1280x800"), is_loaded=True, steps=[
        act("open", "/swagger.html", 2.5), click("List the orders"), click("Try it out"), click("Execute", 3),
        act("scroll", direction="down", distance=400), click("Authorize"), click("Close"), click_at(10, 400),
    ]),
    Flow("gradio", server("python {apps}/gradio_app.py {port}"), variables={"GRADIO_ANALYTICS_ENABLED": "False"},
        lead=4, is_set_aside=True, steps=[
        act("open", "/", 4), fill("Name", "Ada"), click("Greet", 3.5), click("Notify", 5), click("Fail", 5),
        click("Import", 4), click("Stream", 3.5), click("Settings tab"), click_at(30, 600),
    ]),
    Flow("marimo", server("marimo --yes run {apps}/marimo_app.py --headless --no-token --host 127.0.0.1 --port {port}",
        viewport="1440x900"), variables={"MARIMO_SKIP_UPDATE_CHECK": "1"}, lead=5, is_loaded=True, is_set_aside=True,
        steps=[
        act("open", "/", 6), click("Load", 4), click("Import", 4), click("Notify", 7), click("Details"),
        click("Returns"), click_at(60, 700),
    ]),
    Flow("django", server("python manage.py runserver --noreload " + HERE, "/admin/", color_scheme="dark"),
        prepare=f"""
        django-admin startproject shop . && python manage.py migrate
        DJANGO_SUPERUSER_PASSWORD={PASSWORD} python manage.py createsuperuser --noinput --username ada --email a@example.com
        """, is_set_aside=True, steps=[
        fill("Username", "ada"), fill("Password", "not-the-one"), click("Log in", 2.5), fill("Password", PASSWORD),
        click("Log in", 2.5), act("open", "/admin/auth/group/add/"), click("Save"), fill("Name", "Editors"),
        click("Save"), click("css=#result_list tbody a"), click("Delete"), click("css=input[type=submit]"), click_at(700, 650),
    ]),
    Flow("code-server", server("code-server --auth none --disable-telemetry --disable-update-check"
        " --disable-workspace-trust --bind-addr " + HERE + " ./shop"), prepare="""
        mkdir -p shop ~/.local/share/code-server/User && printf 'Totals\\nare\\nwrong\\n' > shop/notes.txt
        echo '{"extensions.autoCheckUpdates": false, "chat.disableAIFeatures": true, "workbench.startupEditor": "none"}' \
            > ~/.local/share/code-server/User/settings.json""",
        variables={"EXTENSIONS_GALLERY": "{}"}, lead=10, is_set_aside=True, steps=[
        click("notes.txt", 3), act("type", "Note: "), press("Ctrl+S"), press("Ctrl+F"), act("type", "wrong"),
        press("Escape"), press("F1"), act("type", "toggle panel vis"), press("Enter", 4), click_at(150, 450),
    ]),
    Flow("excalidraw", page("excalidraw"), lead=3, steps=[
        act("open", "/excalidraw.html", 3), press("r", 1.5), act("drag", x=500, y=250, to_x=750, to_y=420),
        press("Ctrl+Alt+C", 6.5), press("Ctrl+D"), act("drag", x=510, y=300, to_x=820, to_y=400),
        press("Delete"), click("css=.main-menu-trigger"), press("Escape"), click_at(1000, 600),
    ]),
    Flow("dash", server("python {apps}/dash_app.py {port}", viewport="1100x700"), lead=4, steps=[
        act("open", "/", 4.5), click("Next", 2.5), click("Total"), click("Export", 3), click("Save"),
        click("css=#copy", 2.5), click("Notes", 2.5), click_at(800, 600),
    ]),
    Flow("shiny", server("shiny run --port {port} {apps}/shiny_app.py", viewport="1200x800"), lead=4, steps=[
        act("open", "/", 4.5), click("Save", 4), click("Refresh", 3.5), click("Upload", 5), click("Check", 5),
        click("Delete"), click("Confirm", 4), click_at(120, 700),
    ]),
]

LIBRARIES = [
    Flow("react-toastify", page("toastify"), steps=[
        click("Save", 4), click("Upload", 5), click("Import", 6), click("Nothing"), click("Listen", 20),
    ]),
    Flow("react-hot-toast", page("hot-toast", mobile=True), is_loaded=True, steps=[
        click("Save", 4), click("Upload", 5), click("Import", 6.5), click("Nothing"), click("Copy", 2),
    ]),
    Flow("sweetalert2", page("sweetalert"), steps=[
        click("Save", 3.5), click("Upload", 3.5), click("Delete"), click("Yes", 4.5), click("Delete"), click("Cancel"),
    ]),
    Flow("notyf-izitoast", page("notyf", viewport="1024x768"), is_loaded=True, steps=[
        click("Save", 4), click("Import", 5.5), click("Archive", 4.5), click("Refresh", 3.5), click("Nothing"),
    ]),
    Flow("mui", page("mui"), steps=[
        click("Save", 4.5), click("Reload", 3), click("Filters"), press("Escape"), click("Delete"),
        click("Confirm", 4.5), click("Copy", 3), click("Shipping"), click("Gift wrap"), click("Nothing"),
    ]),
    Flow("bootstrap", page("bootstrap", viewport="1440x900"), lead=9, steps=[
        click("Nothing", 3.5), click("Save", 4.5), click("Cart"), press("Escape"), click("More"), click("Export", 4),
    ]),
    Flow("swiper-chartjs", page("swiper"), lead=9, steps=[
        click("Nothing", 3.5), click("Update", 2.5), click("Save", 3), act("hover", x=900, y=300), watch(10),
    ]),
    Flow("sonner", page("sonner", color_scheme="dark"), is_set_aside=True, steps=[
        click("Save", 4), click("Upload", 5), click("Import", 6), click("Nothing"), click("Listen", 20),
    ]),
    Flow("antd", page("antd", viewport="1366x768"), is_loaded=True, is_set_aside=True, steps=[
        click("Save", 5), click("Reload", 3), click("Filters"), press("Escape"), click("Delete"), click("Confirm", 5),
        click("Import", 6), click("Shipping"), click("Gift wrap"), click("Nothing"), click("Listen", 20),
    ]),
    Flow("splide-echarts", page("splide"), lead=10, is_set_aside=True, steps=[
        click("Nothing", 3.5), click("Update", 3.5), click("Save", 3), click("Nothing", 3),
    ]),
    Flow("element-plus", page("element-plus", viewport="1536x864"), steps=[
        act("open", "/element-plus.html", 3), click("Save", 4.5), click("Refresh"), click("Import", 6), click("Check"),
        click("Delete"), click("Confirm", 6.5), click("Nothing"),
    ]),
    Flow("mantine", page("mantine", viewport="1180x740", color_scheme="dark"), steps=[
        act("open", "/mantine.html", 3), click("Save", 5.5), click("Upload", 4.5), click("Import", 7), click("Next", 3),
        click("Refresh"), click("Copy", 2.5), click("Nothing"),
    ]),
    Flow("blueprint", page("blueprint", viewport="900x620"), steps=[
        act("open", "/blueprint.html", 3), click("Save", 3), click("Upload", 5.5), click("Import", 5.5), click("Sync", 3),
        click("Delete"), click("Confirm", 4.5), click("Nothing"),
    ]),
]

TERMINALS = [
    Flow("btop", {"target": "tui:btop --utf-force", "viewport": "110x32"}, lead=9, prepare="""
        mkdir -p ~/.config/btop && printf 'proc_filtering = false\\nshown_boxes = "cpu mem net"\\nshow_disks = false\\n' \
            > ~/.config/btop/btop.conf""", steps=[
        press("x", 3), press("Escape"), press("Escape", 3), press("h"), press("Escape", 3), press("3", 3), watch(10),
    ]),
    Flow("textual", {"target": "tui:python {apps}/textual_app.py"}, lead=3, is_loaded=True, steps=[
        press("s", 4), press("r", 3.5), press("i", 4.5), press("d"), press("y", 4), press("x"), press("Ctrl+P"),
        act("type", "theme"), press("Escape"), press("l", 20),
    ]),
    Flow("lazygit", {"target": "tui:lazygit --path shop", "viewport": "120x32"}, prepare="""
        git config --global user.name Ada && git config --global user.email a@example.com
        mkdir -p ~/.config/lazygit
        echo '{disableStartupPopups: true, update: {method: never}, git: {autoFetch: false}}' > ~/.config/lazygit/config.yml
        git init -q --bare origin && printf '#!/bin/sh\\nsleep 1.2\\n' > origin/hooks/pre-receive
        chmod +x origin/hooks/pre-receive && git clone -q origin shop && cd shop
        echo one > a.txt && git add . && git commit -qm First && git push -q origin HEAD && echo two >> a.txt
        """, lead=3, is_set_aside=True, steps=[
        press("Space"), press("c"), act("type", "Add a line"), press("Enter", 3), press("Shift+P", 4), press("4"),
        press("?"), press("Escape"), press("3"), press("d", 5.5), press("Escape"),
    ]),
    Flow("nano", {"target": "tui:nano --rcfile nanorc notes.txt", "viewport": "90x28"}, prepare="""
        printf 'Totals are wrong\\nBolts are low\\nNuts are sold out\\n' > notes.txt
        printf '#!/bin/sh\\nsleep 0.5; sort -o "$1" "$1"\\n' > tidy && chmod +x tidy
        printf 'set minibar\\nset linenumbers\\nsyntax notes "txt$"\\ncolor yellow "low"\\nformatter ./tidy\\n' > nanorc""", steps=[
        press("Ctrl+S", 3), press("Alt+F", 3.5), press("Ctrl+W"), act("type", "missing", 1), press("Enter", 3),
        press("Alt+U"), press("Ctrl+L"), press("Ctrl+T"), act("type", "sleep 0.7; echo Hinges came", 1), press("Enter", 3.5),
    ]),
]

DESKTOPS = [
    Flow("gnome-calculator", {"target": "window:Calculator", "launch": "gnome-calculator"},
        variables={"GSK_RENDERER": "cairo"}, lead=3, steps=[
        act("type", "12*7"), press("Enter"), act("type", "/0"), press("Enter"), press("Escape"), click_at(60, 340),
        press("F10"), press("Escape"), press("Ctrl+Alt+A", 3), act("type", "5+5"), press("Enter"),
    ]),
    Flow("mousepad", {"target": "window:mousepad", "launch": "mousepad notes.txt"}, prepare="seq 12 > notes.txt",
        variables={"GTK_THEME": "Adwaita:dark"}, lead=3, is_loaded=True, is_set_aside=True, steps=[
        act("type", "Totals are wrong "), press("Ctrl+F"), act("type", "missing"), press("Escape"), press("Alt+F"),
        press("Escape"), press("Ctrl+W"), press("Escape"), press("Ctrl+S"), press("F7"),
    ]),
    Flow("geany", {"target": "window:Geany", "launch": "geany --no-terminal totals.py"}, prepare="""
        printf 'import time\\n\\nprint("Totals are wrong")\\n' > totals.py
        mkdir -p ~/.config/geany/filedefs
        printf '[build-menu]\\nFT_00_LB=Check\\nFT_00_CM=sleep 1.3\\nFT_01_LB=Build\\nFT_01_CM=sh -c "sleep 0.6; false"\\n' \
            > ~/.config/geany/filedefs/filetypes.python""", lead=4, steps=[
        act("type", "# Note ", 1.5), press("Ctrl+S"), press("F8", 3.5), press("F9", 3), press("Ctrl+L"), press("Escape"),
        press("Ctrl+N"), click_at(780, 55),
    ]),
]
# fmt: on

FLOWS = {flow.name: flow for flow in WEB_APPS + LIBRARIES + TERMINALS + DESKTOPS}
