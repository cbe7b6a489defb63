// Not a module, so that it runs before the first paint. A projector often wants another theme than the system's.
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
    localStorage.setItem("theme", style.colorScheme);
  });
});
