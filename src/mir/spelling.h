// The words of MIR text. Each table is in the order of its enumeration.
#pragma once

#include "mir/operand.h"

#include <string>
#include <string_view>

namespace swell {

constexpr std::string_view kBankNames[] = {"_", "sgpr", "vgpr", "vcc", "agpr"};
constexpr std::string_view kFloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                 "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                 "ult",   "ule", "une", "true"};
constexpr std::string_view kIntegerPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                                   "ule", "sgt", "sge", "slt", "sle"};
constexpr std::string_view kFlagNames[] = {
    "nnan", "ninf", "nsz",      "arcp",  "contract", "afn",  "reassoc", "nuw",
    "nsw",  "nusw", "inbounds", "exact", "disjoint", "nneg", "",        "",
    "",     "",     "clamp",    "mul2",  "mul4",     "div2", "dual",    "bundled"};
constexpr std::string_view kModifierNames[] = {"neg", "abs", "op_sel", "op_sel_hi", "sext"};
constexpr std::string_view kOrderingNames[] = {"",        "unordered", "monotonic", "acquire",
                                               "release", "acq_rel",   "seq_cst"};
constexpr std::string_view kScopeNames[] = {"singlethread", "wavefront", "workgroup", "agent", ""};
constexpr std::string_view kRelocationNames[] = {
    "", "abs32-lo", "abs32-hi", "rel32-lo", "rel32-hi", "gotprel32-lo", "gotprel32-hi"};

/// `$vgpr0_vgpr1`, `$vcc_lo` and so on.
std::string registerName(Register first, unsigned dwords);
/// The register that a name without its `$` stands for, or no operand.
Operand findRegister(std::string_view name);

std::string predicateText(Predicate predicate);
/// An operand's text inside its source modifiers: `neg(abs($vgpr0))`.
std::string withModifiers(std::string text, Operand::Modifiers modifiers);

} // namespace swell
