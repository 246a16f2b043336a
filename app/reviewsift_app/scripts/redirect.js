// Replaces the current history entry with the page at `data`, and makes Streamlit run it.
export default ({ data }) => {
  history.replaceState({}, "", `./${data}`);
  dispatchEvent(new PopStateEvent("popstate"));
};
