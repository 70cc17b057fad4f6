import time

import streamlit as st


@st.dialog("Remove the order?")
def confirm():
    if st.button("Yes, remove"):
        time.sleep(0.5)
        st.session_state.removed = True
        st.rerun()


st.title("Orders")
names = ["Load", "Save", "Import", "Notify", "Remove", "Celebrate"]
load, save, bring, notify, remove, celebrate = (
    column.button(name) for column, name in zip(st.columns(6), names, strict=True)
)
with st.expander("Details"):
    st.write("Three parcels, one of them fragile.")
if load:
    with st.spinner("Fetching orders..."):
        time.sleep(1.5)
    st.success("12 orders loaded")
if save:
    time.sleep(0.8)
    st.error("Could not save")
if bring:
    bar = st.progress(0)
    for row in range(20):
        time.sleep(0.08)
        bar.progress(row * 5 + 5, text=f"Row {row}")
    bar.empty()
    st.write("Imported")
if notify:
    st.toast("Mail sent")
if remove:
    confirm()
if st.session_state.pop("removed", False):
    st.info("Order removed")
if celebrate:
    st.balloons()
