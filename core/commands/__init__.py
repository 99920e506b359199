"""One file per algorithm. QGIS imports these to list them, so each imports the engine only when it runs."""

from . import (
    assemble,
    buildgraph,
    classify,
    digitize,
    digitizefolder,
    evaluate,
    setup,
    train,
    transferlabels,
    vectorize,
)

COMMANDS = {
    module.COMMAND.name: module.COMMAND
    for module in (
        digitize,
        digitizefolder,
        vectorize,
        buildgraph,
        classify,
        assemble,
        transferlabels,
        train,
        evaluate,
        setup,
    )
}
