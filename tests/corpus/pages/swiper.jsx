import Chart from "chart.js/auto";
import { Notyf } from "notyf";
import "notyf/notyf.min.css";
import Swiper from "swiper/bundle";
import "swiper/css/bundle";
import { Shop, show } from "./shop";

let chart;
const notyf = new Notyf({ duration: 1200 });
const actions = {
  Update: () => ((chart.data.datasets[0].data = [9, 2, 7, 3]), chart.update()),
  Save: () => notyf.success("Order saved"),
};
const data = { labels: ["Mon", "Tue", "Wed", "Thu"], datasets: [{ label: "Boxes", data: [1, 5, 3, 8] }] };
const slides = [["Winter sale", "#fa8"], ["New hinges", "#8af"], ["Free delivery", "#8fa"]];
const options = { rewind: true, autoplay: { delay: 2000 }, pagination: { el: ".swiper-pagination" } };
show(
  <Shop font="16px Liberation Serif" actions={actions}>
    <div style={{ display: "flex", gap: 80 }}>
      <div className="swiper" style={{ width: 500, height: 240, margin: 0 }} ref={(element) => void new Swiper(element, options)}>
        <div className="swiper-wrapper">{slides.map(([text, background]) => <h1 key={text} className="swiper-slide" style={{ background }}>{text}</h1>)}</div>
        <div className="swiper-pagination" />
      </div>
      <div style={{ width: 480 }}><canvas ref={(canvas) => void (chart = new Chart(canvas, { type: "bar", data }))} /></div>
    </div>
  </Shop>,
);
