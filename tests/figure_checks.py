"""What every figure must satisfy."""

from matplotlib.backends.backend_agg import FigureCanvasAgg


def assert_fit_for_a_slide(drawing, tables):
    """It has its words and its numbers, its axes are labelled, and nothing is clipped."""
    note, figure = drawing.note, drawing.figure
    assert note.title and note.caption and note.alt, note
    assert note.table in tables, note
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    drawn, page = figure.get_tightbbox(canvas.get_renderer()), figure.bbox_inches.padded(0.01)
    assert page.contains(*drawn.min) and page.contains(*drawn.max), f"{note.name} is clipped"
    for axes in figure.axes:
        for axis, shared in [
            (axes.xaxis, figure.get_supxlabel()),
            (axes.yaxis, figure.get_supylabel()),
        ]:
            ticks = [tick.get_text() for tick in axis.get_ticklabels()]
            if axes.axison and any(text.lstrip("−")[:1].isdigit() for text in ticks):
                assert axis.get_label_text() or shared, f"{note.name} has an unlabelled axis"
