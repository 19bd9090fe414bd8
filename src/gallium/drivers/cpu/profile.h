// TEPUI_DEBUG=profile: where a context's time goes, by stage and by kernel.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "util/clock.h"

namespace tepui::cpu {

// One thread's nanoseconds, by what it was doing.
class Accounts {
public:
    using Table = std::map<std::string, uint64_t, std::less<>>;

    // Books the time of its life, without that of those within it. Without accounts, it does nothing.
    class Charge {
    public:
        Charge(Accounts* accounts, std::string_view name) : accounts_(accounts) {
            if (accounts_) outer_ = accounts_->turn_to(accounts_->find(name));
        }
        ~Charge() {
            if (accounts_) accounts_->turn_to(outer_);
        }
        Charge(const Charge&) = delete;
        Charge& operator=(const Charge&) = delete;

    private:
        Accounts* accounts_;
        uint64_t* outer_ = nullptr;
    };

    Table table;

private:
    uint64_t* find(std::string_view name);
    uint64_t* turn_to(uint64_t* account);

    uint64_t* current_ = nullptr;
    uint64_t since_ = 0;
};

class Profile {
public:
    // Empties the accounts.
    void collect(Accounts& accounts);
    void add_run(uint64_t nanoseconds) { running_ += nanoseconds; }
    void add_flush();
    bool is_due() const;
    // Prints what was added since the last time.
    void print();

private:
    Accounts::Table totals_;
    uint64_t start_ = monotonic_time(), running_ = 0, running_at_flush_ = 0, flushes_ = 0;
};

}  // namespace tepui::cpu
