// labelmeter for C++17: an evaluator that owns its storage. It needs no exceptions, RTTI or heap.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Each member does what the function of its name in labelmeter.h does.

#ifndef LABELMETER_HPP
#define LABELMETER_HPP

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "labelmeter.h"

namespace labelmeter {

/// LABELMETER_OK, or a LABELMETER_ERROR_*.
struct [[nodiscard]] status {
    labelmeter_status code = LABELMETER_OK;

    constexpr bool ok() const noexcept { return code == LABELMETER_OK; }
    const char *message() const noexcept { return labelmeter_status_message(code); }
};

/// A status and, where that is ok(), a value.
template <class T> struct [[nodiscard]] result : status {
    T value{};

    constexpr T value_or(T fallback) const noexcept { return ok() ? value : fallback; }
};

/// The default options, to be changed field by field.
inline labelmeter_options default_options() noexcept {
    labelmeter_options options{};
    labelmeter_options_init(&options, sizeof options);
    return options;
}

/// An evaluator of up to `Labels` labels. Options that need more memory than the defaults take
/// LABELMETER_MONITOR_SIZE or its like as `Bytes`. A copy has the same totals, and is independent.
template <std::size_t Labels, std::size_t Bytes = LABELMETER_EVALUATOR_SIZE(Labels)>
class evaluator {
  public:
    evaluator() noexcept : evaluator(Labels, nullptr) {}
    explicit evaluator(std::size_t labels) noexcept : evaluator(labels, nullptr) {}
    explicit evaluator(const labelmeter_options &options) noexcept : evaluator(Labels, &options) {}
    evaluator(std::size_t labels, const labelmeter_options &options) noexcept
        : evaluator(labels, &options) {}

    /// Why construction failed, if it did. Other calls then give LABELMETER_ERROR_NOT_INITIALIZED.
    status init_status() const noexcept { return init_status_; }

    /// Adds whole rows from two contiguous containers of equal length: truth as `uint8_t` or
    /// `bool`, and scores as `float`, `double`, `int8_t`, `uint8_t` or `int16_t`.
    template <class Truth, class Scores>
    status update(const Truth &truth, const Scores &scores) noexcept {
        const std::size_t cells = std::size(truth), width = labels();
        const bool fits = width > 0 && cells == std::size(scores) && cells % width == 0;
        // A misfit still makes a call, without rows, which clears the last fault.
        const status added = update(std::data(truth), std::data(scores), fits ? cells / width : 0);
        return fits || !added.ok() ? added : status{LABELMETER_ERROR_SHAPE_MISMATCH};
    }

    /// The same from pointers to `rows` rows.
    template <class Flag, class Score>
    status update(const Flag *truth, const Score *scores, std::size_t rows) noexcept {
        static_assert(std::is_integral_v<Flag> && sizeof(Flag) == 1, "truth is a byte a cell");
        const auto *bytes = reinterpret_cast<const std::uint8_t *>(truth);
        if constexpr (std::is_same_v<Score, float>) {
            return {labelmeter_update_f32(get(), bytes, scores, rows)};
        } else if constexpr (std::is_same_v<Score, std::int8_t>) {
            return {labelmeter_update_i8(get(), bytes, scores, rows)};
        } else if constexpr (std::is_same_v<Score, std::uint8_t>) {
            return {labelmeter_update_u8(get(), bytes, scores, rows)};
        } else {
            labelmeter_batch batch;
            labelmeter_batch_init(&batch, sizeof batch);
            batch.rows = rows;
            batch.truth.layout = batch.scores.layout = LABELMETER_LAYOUT_DENSE;
            batch.truth.length = batch.scores.length = rows * labels();
            batch.truth.data = bytes;
            batch.scores.data = scores;
            batch.scores.element_type = type_of<Score>();
            return update(batch);
        }
    }

    status update(const labelmeter_batch &batch) noexcept {
        return {labelmeter_update(get(), &batch)};
    }

    labelmeter_fault last_fault() const noexcept {
        return ask<labelmeter_fault>(labelmeter_last_fault).value_or({SIZE_MAX, SIZE_MAX});
    }

    result<double> value(std::uint32_t metric) const noexcept {
        return ask<double>(labelmeter_value, metric);
    }

    result<double> value_at(std::uint32_t metric, std::size_t at) const noexcept {
        return ask<double>(labelmeter_value_at, metric, at);
    }

    result<std::int64_t> value_fixed(std::uint32_t metric, std::size_t at,
                                     std::uint32_t scale) const noexcept {
        return ask<std::int64_t>(labelmeter_value_fixed, metric, at, scale);
    }

    result<std::uint64_t> counted(std::uint32_t metric, std::size_t at = 0) const noexcept {
        return ask<std::uint64_t>(labelmeter_counted, metric, at);
    }

    result<double> standard_error(std::uint32_t metric, std::size_t at = 0) const noexcept {
        return ask<double>(labelmeter_standard_error, metric, at);
    }

    std::uint64_t rows() const noexcept { return ask<std::uint64_t>(labelmeter_rows).value; }
    std::size_t labels() const noexcept { return ask<std::size_t>(labelmeter_labels).value; }
    void reset() noexcept { labelmeter_reset(get()); }

    template <std::size_t L, std::size_t B> status merge(const evaluator<L, B> &other) noexcept {
        return {labelmeter_merge(get(), other.get())};
    }

    template <std::size_t L, std::size_t B> status subtract(const evaluator<L, B> &other) noexcept {
        return {labelmeter_subtract(get(), other.get())};
    }

    std::size_t snapshot_size() const noexcept {
        return ask<std::size_t>(labelmeter_snapshot_size).value;
    }

    /// Writes a snapshot to the start of a contiguous container of bytes, and gives its size.
    template <class Buffer> result<std::size_t> save(Buffer &&buffer) const noexcept {
        static_assert(sizeof *std::data(buffer) == 1, "a snapshot is bytes");
        return ask<std::size_t>(labelmeter_save, std::data(buffer), std::size(buffer));
    }

    /// Takes the labels, options and totals of a snapshot. A refusal changes nothing.
    status load(const void *snapshot, std::size_t size) noexcept {
        labelmeter_evaluator *loaded;
        const status outcome{labelmeter_load(storage_, Bytes, snapshot, size, &loaded)};
        if (outcome.ok()) {
            init_status_ = outcome;
        }
        return outcome;
    }

    template <class Snapshot> status load(const Snapshot &snapshot) noexcept {
        static_assert(sizeof *std::data(snapshot) == 1, "a snapshot is bytes");
        return load(std::data(snapshot), std::size(snapshot));
    }

    /// The handle, for the functions of labelmeter.h.
    labelmeter_evaluator *get() noexcept {
        return reinterpret_cast<labelmeter_evaluator *>(storage_);
    }

    const labelmeter_evaluator *get() const noexcept {
        return reinterpret_cast<const labelmeter_evaluator *>(storage_);
    }

  private:
    evaluator(std::size_t labels, const labelmeter_options *options) noexcept {
        labelmeter_evaluator *created;
        init_status_.code = labelmeter_init(storage_, Bytes, labels, options, &created);
    }

    template <class T, class Function, class... Arguments>
    result<T> ask(Function function, Arguments... arguments) const noexcept {
        result<T> answer;
        answer.code = function(get(), arguments..., &answer.value);
        return answer;
    }

    template <class Score> static constexpr std::uint32_t type_of() noexcept {
        constexpr std::uint32_t type = std::is_same_v<Score, double>         ? LABELMETER_TYPE_F64
                                       : std::is_same_v<Score, std::int16_t> ? LABELMETER_TYPE_I16
                                                                             : 0;
        static_assert(type != 0, "scores are float, double, int8_t, uint8_t or int16_t");
        return type;
    }

    // An evaluator starts at the first multiple of 8 and holds no pointer, so copying works.
    alignas(8) unsigned char storage_[Bytes] = {};
    status init_status_;
};

} // namespace labelmeter

#endif // LABELMETER_HPP
