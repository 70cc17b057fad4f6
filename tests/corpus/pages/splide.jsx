import Splide from "@splidejs/splide";
import "@splidejs/splide/css";
import * as echarts from "echarts";
import { Toaster, toast } from "sonner";
import { Shop, post, show } from "./shop";

let chart;
const draw = (data) => chart.setOption({ xAxis: { data: ["Mon", "Tue", "Wed", "Thu"] }, yAxis: {}, series: [{ type: "line", data }] });
const actions = {
  Update: () => (chart.showLoading(), post(1000).then(() => (chart.hideLoading(), draw([9, 2, 7, 3])))),
  Save: () => toast.success("Order saved", { duration: 1500 }),
};
const slides = [["Winter sale", "#fa8"], ["New hinges", "#8af"], ["Free delivery", "#8fa"]];
show(
  <Shop font="16px Noto Sans" actions={actions}>
    <div style={{ display: "flex", gap: 80 }}>
      <div className="splide" style={{ width: 500 }} ref={(element) => void new Splide(element, { type: "loop", autoplay: true, interval: 2500 }).mount()}>
        <div className="splide__track"><div className="splide__list">
          {slides.map(([text, background]) => <div key={text} className="splide__slide" style={{ background, padding: 90, fontSize: 32 }}>{text}</div>)}
        </div></div>
      </div>
      <div style={{ width: 560, height: 260 }} ref={(element) => void ((chart = echarts.init(element)), draw([1, 5, 3, 8]))} />
    </div>
    <Toaster richColors position="top-right" />
  </Shop>,
);
