// The one step that brings a function from elsewhere, as llc printed it or a person wrote it, to
// the form that swell's own has at that stage. No pass asks where its function came from.
#pragma once

#include "mirtext/verifier.h"

namespace swell {

/// What is about to be done with the function. The rest is left as it was written.
struct ImportPurpose {
  bool legalizes = false;
  bool selects = false;
  /// Only single passes run, which carry LLVM's structured control flow through.
  bool keepsStructuredFlow = false;
};

void importFunction(Function& function, Stage stage, ImportPurpose purpose);

} // namespace swell
