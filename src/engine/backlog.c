#include "engine/backlog.h"

void backlog_add(Backlog *backlog, const Solutions *solutions, Dictionary *dictionary) {
  vec_push(&backlog->reports, (Delayed){*solutions, dictionary->revisions.len});
  vec_append(&backlog->cells, solutions->cells, solutions->count * solutions->width);
  vec_append(&backlog->revisions, dictionary->revisions.items, dictionary->revisions.len);
  dictionary->revisions.len = 0;
  size_t known = backlog->view.segments.len;
  vec_append(&backlog->view.segments, dictionary->segments.items + known,
             dictionary->segments.len - known);
}

bool backlog_use(Backlog *backlog, bool (*use)(void *self, const Solutions *, Error *), void *self,
                 Error *err) {
  bool ok = true;
  for (size_t i = 0, cell = 0, revision = 0; ok && i < backlog->reports.len; i++) {
    Delayed *report = &backlog->reports.items[i];
    if (report->revisions)
      dictionary_revise(&backlog->view, &backlog->revisions.items[revision], report->revisions);
    report->solutions.dictionary = &backlog->view;
    report->solutions.cells = backlog->cells.len ? &backlog->cells.items[cell] : NULL;
    ok = use(self, &report->solutions, err);
    revision += report->revisions;
    cell += report->solutions.count * report->solutions.width;
  }
  backlog->reports.len = backlog->cells.len = backlog->revisions.len = 0;
  return ok;
}

void backlog_free(Backlog *backlog) {
  vec_free(&backlog->reports);
  vec_free(&backlog->cells);
  vec_free(&backlog->revisions);
  dictionary_free(&backlog->view);
}
