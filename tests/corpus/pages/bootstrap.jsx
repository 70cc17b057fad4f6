import { Carousel, Collapse, Offcanvas, Toast } from "bootstrap";
import "bootstrap/dist/css/bootstrap.css";
import { Shop, post, show, sleep } from "./shop";

const part = (id) => document.getElementById(id);
const actions = {
  async Save() {
    part("spinner").hidden = false;
    await post(1000);
    part("spinner").hidden = true;
    new Toast(part("toast"), { delay: 1500 }).show();
  },
  Cart: () => Offcanvas.getOrCreateInstance(part("cart")).show(),
  More: () => new Collapse(part("more")),
  async Export() {
    part("progress").hidden = false;
    for (const percent of [15, 40, 55, 80, 100]) await sleep(300).then(() => (part("bar").style.width = `${percent}%`));
    await sleep(600);
    [part("progress").hidden, part("done").hidden] = [true, false];
  },
};
const slides = [["Winter sale", "warning"], ["New hinges", "info"], ["Free delivery", "success"]];
show(
  <Shop actions={actions} Button={(props) => <button className="btn btn-primary" {...props} />}>
    <div className="carousel slide w-50" ref={(element) => void new Carousel(element, { interval: 2000, ride: "carousel", pause: false })}>
      <div className="carousel-inner">
        {slides.map(([text, color], index) => <div key={text} className={`carousel-item p-5 fs-1 bg-${color} ${index ? "" : "active"}`}>{text}</div>)}
      </div>
    </div>
    <div id="spinner" hidden className="spinner-border position-fixed top-0 end-0 m-4" />
    <div id="progress" hidden className="progress my-3" role="progressbar"><div id="bar" className="progress-bar progress-bar-striped progress-bar-animated" /></div>
    <div id="done" hidden className="alert alert-success" role="alert">The export is ready</div>
    <div id="more" className="collapse"><div className="card card-body">Parcels leave at noon.<br />Returns are free.</div></div>
    <div id="cart" className="offcanvas offcanvas-end p-4" tabIndex={-1}><h3>Your cart</h3>Two items</div>
    <div id="toast" className="toast position-fixed bottom-0 end-0 m-3" role="alert"><div className="toast-header">Shop</div><div className="toast-body">Order placed</div></div>
  </Shop>,
);
