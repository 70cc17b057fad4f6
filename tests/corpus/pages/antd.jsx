import * as Ant from "antd";
import { useState } from "react";
import { Shop, Table, listen, post, reportErrors, show } from "./shop";

function App() {
  const { message, modal, notification } = Ant.App.useApp();
  const [[isLoading, setLoading], [hasDrawer, setDrawer], [from, setFrom]] = [useState(false), useState(false), useState(0)];
  const actions = {
    async Save() {
      message.loading({ key: "save", content: "Saving the order" });
      await post(1000);
      message.success({ key: "save", content: "Order saved", duration: 2 });
    },
    Reload: () => (setLoading(true), post(1300).then(() => setLoading(false))),
    Filters: () => setDrawer(true),
    Delete: () => modal.confirm({ title: "Delete the first order?", okText: "Confirm", onOk: () => post(900).then(() => (setFrom(1), void message.info("Order deleted", 2))) }),
    Import: () => reportErrors((text) => message.error(text, 2)),
    Listen: () => listen((title) => notification.warning({ title, description: "From the warehouse", duration: 2, showProgress: true })),
  };
  return (
    <Shop font="14px Liberation Sans" actions={actions} Button={Ant.Button} table={<Ant.Spin spinning={isLoading}><Table from={from} /></Ant.Spin>}>
      <Ant.Checkbox>Gift wrap</Ant.Checkbox>
      <Ant.Collapse items={[{ key: 1, label: "Shipping", children: "Parcels leave at noon." }]} />
      <Ant.Drawer open={hasDrawer} onClose={() => setDrawer(false)} title="Filter">Show only open orders</Ant.Drawer>
    </Shop>
  );
}
show(<Ant.App><App /></Ant.App>);
