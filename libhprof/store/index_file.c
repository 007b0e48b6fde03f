#include "store/index_file.h"

#include "base/bytes.h"
#include "base/system.h"

static bool read_directory(struct hp_index_file *file, const struct hp_index_header *header)
{
    size_t count = (size_t)header->section_count;
    file->sections = hp_calloc(count + 1, sizeof *file->sections);
    if (!file->sections)
        return false;
    memcpy(file->sections, file->bytes + header->directory_offset, count * sizeof *file->sections);
    if (hp_hash_directory(file->sections, count) != header->directory_hash)
        return false;
    file->section_count = count;
    bool is_sealed = hp_seal_holds(&header->seal, &file->status);
    for (struct hp_section *section = file->sections; section < file->sections + count; section++) {
        if (section->offset > file->length || section->bytes > file->length - section->offset)
            return false;
        section->is_checked = section->is_checked && is_sealed;
    }
    return true;
}

bool hp_index_file_map(struct hp_index_file *file, int fd, uint64_t key)
{
    *file = (struct hp_index_file){0};
    /*
     * The header is read before the length, because another run may be appending. Hashes catch only
     * accidents, so a file that another user could have forged is not used.
     */
    struct hp_index_header header;
    struct stat status;
    if (!hp_index_header_read(fd, key, &header) || fstat(fd, &status))
        return false;
    uint64_t directory_bytes = header.section_count * sizeof(struct hp_section);
    uint64_t length = header.directory_offset + directory_bytes;
    if (status.st_uid != geteuid() || length < directory_bytes ||
        length > hp_min((uint64_t)status.st_size, SIZE_MAX))
        return false;
    void *bytes = hp_mmap(NULL, (size_t)length, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    *file = (struct hp_index_file){.bytes = bytes, .length = length, .status = status};
    if (read_directory(file, &header))
        return true;
    hp_index_file_close(file);
    return false;
}

bool hp_index_file_open(struct hp_index_file *file, const char *path, uint64_t key)
{
    *file = (struct hp_index_file){0};
    int fd = hp_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0)
        return false;
    bool ok = hp_index_file_map(file, fd, key);
    close(fd);
    return ok;
}

void hp_index_file_close(struct hp_index_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, (size_t)file->length);
    free(file->sections);
    *file = (struct hp_index_file){0};
}

bool hp_is_temporary_failure(int cause)
{
    return cause == EMFILE || cause == ENFILE || cause == ENOMEM;
}

struct hp_section *hp_index_file_find(const struct hp_index_file *file, uint64_t tag)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].offset && file->sections[i].tag == tag)
            return &file->sections[i];
    return NULL;
}

static bool check_section(struct hp_index_file *file, struct hp_section *section,
                          struct hp_work *work)
{
    bool is_large = section->bytes >= HP_LARGE_SECTION;
    if (is_large && section->is_checked)
        return true;
    struct hp_section_pass pass = {work, file->bytes + section->offset, section, .is_mapped = true,
                                   .out = -1};
    if (!hp_section_pass_run(&pass) || pass.hash != section->hash)
        return false;
    section->is_checked = true;
    file->has_new_checks |= is_large;
    return true;
}

bool hp_index_file_borrow(struct hp_index_file *file, struct hp_section_name name,
                          struct hp_work *work, struct hp_array *array)
{
    struct hp_section *section = hp_index_file_find(file, name.tag);
    if (!section || section->version != name.version)
        return false;
    if (!check_section(file, section, work)) {
        section->offset = 0;
        return false;
    }
    *array = (struct hp_array){(void *)(file->bytes + section->offset), section->bytes,
                               HP_ARRAY_BORROWED};
    return true;
}
