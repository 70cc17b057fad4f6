import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "@mantine/nprogress/styles.css";
import { Box, Button, CopyButton, Group, LoadingOverlay, MantineProvider, Skeleton, Tooltip } from "@mantine/core";
import { Notifications, notifications } from "@mantine/notifications";
import { NavigationProgress, nprogress } from "@mantine/nprogress";
import { useEffect, useState } from "react";
import { Shop, Table, post, reportErrors, show } from "./shop";

async function upload() {
  const id = notifications.show({ loading: true, title: "Uploading invoice", message: "Keep this page open", autoClose: false });
  await post(1200);
  notifications.update({ id, loading: false, color: "teal", icon: "✓", title: "Invoice uploaded", message: "It has 3 pages", autoClose: 2000 });
}

function App() {
  const [state, setState] = useState({ from: 0, isOpening: true });
  const set = (change) => setState((old) => ({ ...old, ...change }));
  const during = async (flag, ms) => (set({ [flag]: true }), await post(ms), set({ [flag]: false }));
  useEffect(() => void during("isOpening", 600), []);
  const actions = {
    Save: () => during("Save", 350).then(() => notifications.show({ message: "Order saved" })),
    Upload: upload,
    Import: () => reportErrors((message) => notifications.show({ color: "red", title: "Import failed", message })),
    Next: () => (nprogress.start(), post(1100).then(() => (nprogress.complete(), set({ from: 3 })))),
    Refresh: () => during("isLoading", 450),
  };
  const skeleton = [1, 2, 3, 4, 5].map((row) => <Skeleton key={row} height={28} mt={14} />);
  const table = <Box pos="relative"><LoadingOverlay visible={!!state.isLoading} />{state.isOpening ? skeleton : <Table from={state.from} />}</Box>;
  return (
    <Shop table={table} actions={{}} Button={Button}>
      <Group mb="md">
        {Object.entries(actions).map(([name, run]) => <Button key={name} variant="light" loading={state[name]} onClick={run}>{name}</Button>)}
        <CopyButton value="1040">
          {({ copied, copy }) => <Tooltip label="Copied" opened={copied}><Button variant="default" onClick={copy}>Copy</Button></Tooltip>}
        </CopyButton>
      </Group>
    </Shop>
  );
}
show(<MantineProvider forceColorScheme="dark" theme={{ fontFamily: "Noto Sans" }}><NavigationProgress /><Notifications /><App /></MantineProvider>);
