import { Excalidraw } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";
import { show } from "./shop";

// Without this it takes its fonts from a CDN.
window.EXCALIDRAW_ASSET_PATH = "/";
show(<div style={{ position: "fixed", inset: 0 }}><Excalidraw autoFocus /></div>);
