// The report as one page. Its markup, style and script are the files in page/, and all that comes
// from the input is in one block of JSON, which the script shows only as text.
#include "report/forms.h"

#include <algorithm>

namespace swell::report {
namespace {

constexpr std::string_view kPage =
#include "report/page.inc"
    ;
constexpr std::string_view kDataMark = "<!-- data -->";

// dot's time grows with the square of the blocks that edges pass, their "span". A graph with much
// of that leaves out its long edges, which the page shows as labels. One with more is not drawn.
constexpr size_t kEasySpan = 3000;
constexpr size_t kMostSpan = 10000;
constexpr size_t kShortEdge = 24;
constexpr size_t kMostDrawnBlocks = 4000;

struct GraphText {
  std::string text;
  size_t span = 0;
};

GraphText graphText(std::span<const CodeBlock> blocks, size_t longestEdge) {
  GraphText graph;
  for (size_t from = 0; from < blocks.size(); ++from) {
    graph.text += fmt::format("{}\n", from);
    for (size_t to : blocks[from].successors) {
      size_t length = std::max(from, to) - std::min(from, to);
      if (length > longestEdge)
        continue;
      graph.span += length;
      // A back edge goes in reversed, so that blocks keep their order. Its style tells the page.
      graph.text += to <= from
                        ? fmt::format("{} -> {} [style=dashed]\n", to, from)
                        : fmt::format("{} -> {} [weight={}]\n", from, to, length == 1 ? 4 : 1);
    }
  }
  return graph;
}

} // namespace

std::string toDot(const Report& report) {
  std::string out;
  for (const FunctionReport& function : report.functions) {
    const std::vector<CodeBlock>& blocks = function.code.blocks;
    GraphText graph = graphText(blocks, SIZE_MAX);
    if (graph.span > kEasySpan)
      graph = graphText(blocks, kShortEdge);
    out += "digraph { graph [nodesep=0.2 ranksep=0.25 nslimit=2 nslimit1=2 mclimit=0.25]\n"
           "node [shape=box fixedsize=true width=1.1 height=0.45 label=\"\"] edge [dir=none]\n";
    if (graph.span <= kMostSpan && blocks.size() <= kMostDrawnBlocks)
      out += graph.text;
    out += "}\n";
  }
  return out;
}

std::string toPage(const Report& report, std::string_view layout) {
  size_t mark = kPage.find(kDataMark);
  std::string page(kPage.substr(0, mark));
  // Without a '<', nothing can end the element or start a comment.
  for (char c : toPageJson(report, layout)) {
    if (c == '<')
      page += "\\u003c";
    else
      page += c;
  }
  page += kPage.substr(mark + kDataMark.size());
  return page;
}

} // namespace swell::report
