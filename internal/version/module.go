package version

// Module is the path by which a project requires Sluice.
const Module = "github.com/sluice/sluice"
