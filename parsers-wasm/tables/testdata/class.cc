// want: getopt_long -j,--jobs= --dry-run -k
#include <getopt.h>

#include <array>
#include <string>

namespace app {
enum class Key : int { Jobs = 'j', DryRun = 1'000 };
constexpr int required = required_argument;

class Settings {
public:
    void parse(int argc, char *argv[]);
    std::string jobs = R"x(})x";
};

void Settings::parse(int argc, char *argv[]) {
    static const std::array<option, 3> options{{
        {"jobs", required, nullptr, static_cast<int>(Key::Jobs)},
        option{"dry-run", no_argument, NULL, (int)Key::DryRun},
        {},
    }};
    for (int key; (key = ::getopt_long(argc, argv, "j:k", options.data(), nullptr)) != -1;)
        if (key == 'j')
            jobs = optarg;
}
}

int main(int argc, char *argv[]) {
    app::Settings settings;
    settings.parse(argc, argv);
    return settings.jobs.empty();
}
