/* libFuzzer over the command's parsers: whatever is accepted must read back as itself. */
#include "case_list.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    memcpy(text, data, size);
    FILE *file = fmemopen(text, size, "r");
    case_list list = {0}, again = {0};
    case_text why = {0};
    if (!case_list_read(file, &list, &why) && !why.text[0])
        abort();
    case_list_parse(text, &list, &why);
    for (int i = 0; i < list.count; i++) {
        const fft_case *c = &list.cases[i];
        const case_text name = case_name(c);
        if (!case_list_parse(name.text, &again, &why) ||
            strcmp(name.text, case_name(&again.cases[i]).text) != 0 ||
            case_points(c) > WINGBEAT_MAX_POINTS / c->batch || !case_input(c).bytes ||
            !case_output(c).bytes)
            abort();
        family_is_among(c->family, text);
    }
    fclose(file);
    free(list.cases), free(again.cases), free(text);
    return 0;
}
