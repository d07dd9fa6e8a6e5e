// The report as one page. Its markup, style and script are the files in page/, and all that comes
// from the input is in one block of JSON, which the script shows only as text.
#include "report/forms.h"

namespace swell::report {
namespace {

constexpr std::string_view kPage =
#include "report/page.inc"
    ;
constexpr std::string_view kDataMark = "<!-- data -->";

/// dot's time grows faster than the graph, and a larger one could not be read anyway.
constexpr size_t kMostDrawnBlocks = 1000;

} // namespace

std::string toDot(const Report& report) {
  std::string out;
  for (const FunctionReport& function : report.functions) {
    const std::vector<CodeBlock>& blocks = function.code.blocks;
    out += "digraph { graph [nodesep=0.2 ranksep=0.25 nslimit=2 nslimit1=2 mclimit=0.25]\n"
           "node [shape=box fixedsize=true width=1.1 height=0.45 label=\"\"] edge [dir=none]\n";
    for (size_t from = 0; blocks.size() <= kMostDrawnBlocks && from < blocks.size(); ++from) {
      out += fmt::format("{}\n", from);
      // A back edge goes in reversed, so that blocks keep their order. Its style tells the page.
      for (size_t to : blocks[from].successors)
        out += to <= from ? fmt::format("{} -> {} [style=dashed]\n", to, from)
                          : fmt::format("{} -> {} [weight={}]\n", from, to, to == from + 1 ? 4 : 1);
    }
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
